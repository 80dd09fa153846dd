"""What the recommended short form truly loses, when it is chosen from a pilot of 150 people.

    python benchmarks/short_forms.py [--pilots 20] [--folder ../shared/data]

The loss is the full form's AUC less the short form's, both fitted to the pilot and judged by
scikit-learn on everyone else. Beside it is that of the shortest form whose estimated loss is small.
A last table sets the curves that come from one Newton step against those from refits.
"""

import argparse
import warnings
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

import sirt_widgets as sw
from sirt_core.prediction.scorecard import nearby

PILOT, MAX_LOSS = 150, 0.01
# By file, its outcome. Where a file has none, one of its own questions stands in.
SETS = {
    "nhanes_phq9": "outcome",
    "nhanes_disability": "outcome",
    "nonvoters": "outcome",
    "house_votes": "outcome",
    "ecpe": "E12",
    "fraction_subtraction": "Item10",
    "msatb": "Item49",
}


def recommendations(survey, seed):
    """For each way to choose: the length, and the true loss."""
    pilot, rest = np.split(np.random.default_rng(seed).permutation(len(survey)), [PILOT])
    found, unseen = sw.shorten(survey.take(pilot), progress=False), survey.take(rest)

    def auc(length):
        return roc_auc_score(unseen.outcome, found.form(length).model().rule_scores(unseen))

    full = auc(len(survey.items))
    for way, length in lengths(found).items():
        yield {"way": way, "length": length, "loss": full - auc(length)}


def lengths(found):
    estimated = int((found.curve["loss"] <= MAX_LOSS).idxmax())
    return {"recommended": found.length, "by the estimate": estimated}


def steps_against_refits(survey):
    """For samples of several sizes in which any form is stepped to: how far the results differ."""
    for size in {min(size, len(survey)) for size in (300, 400, 600, 1000, 1500, len(survey))}:
        sample = survey.take(np.random.default_rng(size).permutation(len(survey))[:size])
        stepped = sw.shorten(sample, progress=False)
        with patch.object(nearby, "FEWEST_PEOPLE", np.inf):
            refitted = sw.shorten(sample, progress=False)
        if (gaps := stepped.curve["auc"] - refitted.curve["auc"]).any():
            sizes = {
                "mean AUC": gaps.mean(),
                "mean size": gaps.abs().mean(),
                "most": gaps.abs().max(),
            }
            yield {"people": size, **sizes, "length": stepped.length - refitted.length}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pilots", type=int, default=20)
    parser.add_argument("--folder", type=Path, default=Path(__file__).parents[2] / "shared/data")
    options = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    rows, steps = [], []
    for name, outcome in SETS.items():
        table = pd.read_csv(options.folder / f"{name}.csv").drop(columns="gender", errors="ignore")
        survey = sw.read_survey(table, outcome=outcome)
        with_all = lengths(sw.shorten(survey, progress=False))
        about = {"survey": f"{name} ({len(survey):,} x {len(survey.items)})"}
        steps += [about | row for row in steps_against_refits(survey)]
        for seed in range(100, 100 + options.pilots):
            rows += [
                about | row | {"length with all": with_all[row["way"]]}
                for row in recommendations(survey, seed)
            ]
    results = pd.DataFrame(rows).eval(f"over = loss > {MAX_LOSS}")
    print(results.groupby(["way", "survey"]).mean().to_string(float_format="{:.3f}".format))
    print(results.groupby("way")[["loss", "over"]].mean().to_string(float_format="{:.3f}".format))
    print(pd.DataFrame(steps).set_index(["survey", "people"]).sort_index().round(4).to_string())


if __name__ == "__main__":
    main()
