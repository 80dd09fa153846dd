"""Held-out AUC of the default rule against tuned L1 logistic regression, on six real surveys.

    python benchmarks/accuracy.py [--repeats 3] [--folder ../shared/data]

Both methods get the same stratified folds from scikit-learn. Its L1 regression is the peer, so the
comparison owes nothing to `evaluate`.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegressionCV
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import sirt_widgets as sw

SETS = [
    "nhanes_phq9",
    "nhanes_disability",
    "nonvoters",
    "diabetes_symptoms",
    "house_votes",
    "spect",
]


def tuned_l1():
    regression = LogisticRegressionCV(
        Cs=np.logspace(-2.5, 1.5, 9),
        l1_ratios=[1],
        solver="liblinear",
        scoring="neg_log_loss",
        random_state=0,
    )
    return make_pipeline(SimpleImputer(), StandardScaler(), regression)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--folder", type=Path, default=Path(__file__).parents[2] / "shared/data")
    options = parser.parse_args()
    warnings.simplefilter("ignore", FutureWarning)
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=options.repeats, random_state=0)
    methods = {"l1_logistic": tuned_l1(), "scorecard": sw.SupervisedIRT()}
    rows = {}
    for name in SETS:
        answers = pd.read_csv(options.folder / f"{name}.csv")
        outcome = answers.pop("outcome")
        rows[name] = {
            method: cross_val_score(model, answers, outcome, cv=folds, scoring="roc_auc").mean()
            for method, model in methods.items()
        }
    table = pd.DataFrame(rows).T
    table.loc["mean"] = table.mean()
    table["difference"] = table["scorecard"] - table["l1_logistic"]
    print(table.to_string(float_format="{:.3f}".format))


if __name__ == "__main__":
    main()
