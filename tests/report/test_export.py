import csv

import numpy as np
import openpyxl
import pandas as pd
import pytest

import sirt_widgets as sw
from saved_models import fitted

WORDING = ["=1+1", "+ or -", "-ish", "@home", " =SUM(A1)", "#N/A", "007", "a;=b", "Grüße\nok"]
TABLE = pd.DataFrame(
    {"=text": WORDING, "number": -1.5, "count": np.arange(9) - 4, "gap": np.nan},
    pd.Index(WORDING, name="item"),
)


def test_in_a_workbook_wording_stays_text_and_numbers_stay_numbers(tmp_path):
    [path] = sw.export_tables(TABLE, tmp_path / "table.xlsx")
    header, *rows = openpyxl.load_workbook(path).active.iter_rows()
    assert [(cell.value, cell.data_type) for cell in header[:2]] == [("item", "s"), ("=text", "s")]
    for count, (row, wording) in enumerate(zip(rows, WORDING, strict=True), start=-4):
        assert [cell.value for cell in row] == [wording, wording, -1.5, count, None]
        assert [cell.data_type for cell in row[:4]] == ["s", "s", "n", "n"]


def test_in_a_csv_file_only_what_would_run_gets_an_apostrophe(tmp_path):
    [path] = sw.export_tables(TABLE, tmp_path / "table.csv")
    assert path == tmp_path / "table.csv" and path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["item", "'=text", "number", "count", "gap"]
    assert [row[1] for row in rows] == [f"'{text}" for text in WORDING[:5]] + WORDING[5:]
    assert rows[0][2:] == ["-1.5", "-4", ""]
    assert '"a;=b"' in path.read_text("utf-8-sig")


@pytest.mark.parametrize("kind", ["irt_by_item", "scorecard", "q_normal", "regression", "growth"])
def test_every_kind_of_model_exports_the_same_tables_to_both_formats(kind, tmp_path):
    files = sw.export_tables(fitted(kind), tmp_path / "results.csv")
    [book] = sw.export_tables(fitted(kind), tmp_path / "results.xlsx")
    sheets = pd.read_excel(book, None, engine="openpyxl")
    assert [path.name for path in files] == [f"results-{name}.csv" for name in sheets]
    for path, sheet in zip(files, sheets.values(), strict=True):
        numbers = pd.read_csv(path).select_dtypes("number")
        np.testing.assert_allclose(sheet.select_dtypes("number"), numbers, atol=1e-12)


def test_every_analysis_exports_its_tables(tmp_path):
    phq9 = sw.datasets.load("phq9").take(slice(400))
    model, pupils = sw.SupervisedIRT().fit(phq9), sw.simulate_mastery(n_people=200)
    mastery, fairness = sw.MasteryModel(pupils.q).fit(pupils.responses), sw.dif(phq9, phq9.classes)
    plan, form = sw.plan_study(model, sizes=[100], n_runs=2), sw.adaptive(model)
    sources = {"mastery": mastery, "dif": fairness, "plan": plan, "form": form}
    [book] = sw.export_tables(sources, tmp_path / "all.xlsx")
    sheets = pd.read_excel(book, None, engine="openpyxl")
    for name, table in {
        "mastery_skill_summary": mastery.skill_summary(),
        "dif_items": fairness.items,
        "plan_summary": plan.summary,
        "form_usage": form.usage().to_frame(),
    }.items():
        numbers = table.select_dtypes("number")
        np.testing.assert_allclose(sheets[name][numbers.columns], numbers)


def test_numbers_keep_their_precision(tmp_path):
    ranking = fitted("scorecard").informativeness()
    sw.export_tables(fitted("scorecard"), tmp_path / "all.csv")
    found = pd.read_csv(tmp_path / "all-informativeness.csv", index_col=0)
    pd.testing.assert_frame_equal(found, ranking, rtol=1e-12)


def test_any_names_give_distinct_sheets(tmp_path):
    odd = pd.DataFrame({"a": ["bell\x07", np.inf, (1, 2), pd.NA], "b": 1})
    names = ["../up", "Up", "x" * 40, "x" * 41, "[]"]
    book = openpyxl.load_workbook(*sw.export_tables(dict.fromkeys(names, odd), tmp_path / "t.xlsx"))
    assert book.sheetnames == ["up", "Up_2", "x" * 31, "x" * 29 + "_2", "table"]
    assert [cell.value for cell in book["up"]["A"]] == ["a", "bell ", "inf", "1, 2", None]


def test_what_cannot_be_exported_says_why(tmp_path):
    with pytest.raises(ValueError, match=r"\.xlsx or \.csv"):
        sw.export_tables(TABLE, tmp_path / "table.xls")
    with pytest.raises(TypeError, match="none in str"):
        sw.export_tables("model", tmp_path / "table.csv")
    with pytest.raises(ValueError, match="no table"):
        sw.export_tables([], tmp_path / "table.csv")
    assert not list(tmp_path.iterdir())
