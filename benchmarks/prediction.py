"""Seconds for the rules, evaluation and short forms, on five-point items with 1% gaps.

    python benchmarks/prediction.py [--people 5000] [--items 25]

The limits are for the default size.
"""

import argparse
from itertools import count

import numpy as np
from timing import timed

import sirt_widgets as sw


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=5000)
    parser.add_argument("--items", type=int, default=25)
    size = parser.parse_args()
    survey = sw.simulate(
        size.people, size.items, "graded", separation=0.8, direct_effect_sd=0.3, missing=0.01
    ).survey
    model = sw.SupervisedIRT().fit(survey)
    short, person = sw.shorten(survey, progress=False), survey.responses[:1]
    seeds = count()

    def new_items(number):
        # A form that was tried before is looked up, which would time nothing.
        return np.random.default_rng(next(seeds)).permutation(survey.items)[:number].tolist()

    cases = [
        ("fit", 0.3, lambda: sw.SupervisedIRT().fit(survey)),
        ("fit and first prediction", 0.3, lambda: sw.SupervisedIRT().fit(survey).predict(person)),
        (
            "the same, by neighbors",
            None,
            lambda: sw.SupervisedIRT(rule="neighbors_kl").fit(survey).predict(person),
        ),
        ("predict everyone", None, lambda: model.predict_proba(survey)),
        ("one person's neighbors", 0.1, lambda: model.neighbors(person)),
        ("evaluate", 5, lambda: sw.evaluate(model, progress=False)),
        (
            "intervals for the ranking",
            None,
            lambda: model.informativeness_intervals(progress=False),
        ),
        ("shorten", 5, lambda: sw.shorten(survey, progress=False)),
        ("a ticked half of the items", 0.1, lambda: short.accuracy(new_items(size.items // 2))),
        ("search with two items kept", None, lambda: short.search(new_items(2), progress=False)),
    ]
    print(f"{size.people:,} x {size.items}")
    for name, limit, work in cases:
        print(f"{name:28} {timed(work)[0]:8.3f} s" + (f"   limit {limit}" if limit else ""))


if __name__ == "__main__":
    main()
