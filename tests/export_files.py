"""One survey as each tool exports it, and ways to save it again."""

import csv
import io
from pathlib import Path

import numpy as np
import pandas as pd

EXPORTS = Path(__file__).parent / "survey" / "exports"
CLEAN = pd.read_csv(EXPORTS / "clean.csv")
LEFT = "Did you leave within a year?"
OUTCOMES = {
    "clean.csv": "outcome",
    "qualtrics.csv": "Q2",
    "qualtrics.tsv": "Q2",
    "google_forms.csv": LEFT,
    "surveymonkey.csv": LEFT,
    "limesurvey.csv": "outcome",
    "redcap.csv": "outcome",
    "spreadsheet.csv": "outcome",
    "spreadsheet.xlsx": "outcome",
    "long.csv": "cov_outcome",
    "spss.sav": "outcome",
}
WORDLESS = ("clean.csv", "limesurvey.csv", "long.csv")
WORDING = [
    "My workload is too high",
    "I feel valued",
    "The café is a good place to rest",
    'My manager says "well done"',
    "I think of leaving, often",
    "Pay is fair",
]


def assert_clean(survey):
    np.testing.assert_array_equal(survey.responses, CLEAN.iloc[:, :6])
    np.testing.assert_array_equal(survey.outcome, CLEAN["outcome"])


def records(name):
    with open(EXPORTS / name, encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def saved(rows, encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return io.BytesIO(text.getvalue().encode(encoding))
