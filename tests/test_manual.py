"""The manual's code must run as it is printed."""

import re
from pathlib import Path

import ipywidgets
import pytest

import sirt_widgets as sw

ROOT = Path(__file__).parents[1]
FIRST_PAGES = ["README.md", "docs/getting-started.md"]
# These begin with the reader's fitted model, and the rest with nothing.
WITH_A_MODEL = ["docs/report.md", "docs/saving.md"]
# These need the reader's own file, or sketch a widget that does not exist.
NOT_RUN = ["docs/files.md", "docs/widgets/codebook-editor.md", "docs/widget-development.md"]


def blocks_of(page):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    # The tests of `evaluate` run Dask, on a cluster that starts no processes.
    return [compile(block, page, "exec") for block in blocks if "distributed" not in block]


PAGES = sorted(path.relative_to(ROOT).as_posix() for path in ROOT.glob("docs/**/*.md"))
OTHER_PAGES = [page for page in PAGES if page not in FIRST_PAGES + NOT_RUN and blocks_of(page)]


@pytest.fixture(autouse=True)
def _leave_nothing_behind(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    ipywidgets.Widget.close_all()


@pytest.mark.parametrize("page", FIRST_PAGES)
def test_what_a_new_user_copies_first_runs_on_its_own(page):
    blocks = blocks_of(page)
    assert blocks
    for block in blocks:
        exec(block, {})


@pytest.mark.parametrize("page", OTHER_PAGES)
def test_a_page_runs_from_top_to_bottom(page):
    scope = {}
    if page in WITH_A_MODEL:
        survey = sw.datasets.load("phq9").select(["down", "sleep", "failure"]).take(slice(400))
        scope = {"sw": sw, "survey": survey, "model": sw.SupervisedIRT().fit(survey)}
    for block in blocks_of(page):
        exec(block, scope)
