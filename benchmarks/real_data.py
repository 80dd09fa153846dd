"""A fit with its standard errors on real data, beside PyPI mirt, with both sides at their defaults.

    pip install mirt
    python benchmarks/real_data.py [answers.csv ...]

Without files it takes the bundled data. "Short by" is how far a side's log-likelihood on a dense
grid lies below that of our fit without priors. Times are medians of warm runs.
"""

import sys
import warnings
from pathlib import Path
from statistics import geometric_mean

import mirt
import numpy as np
from fit import from_mirt, from_ours, score
from timing import timed

import sirt_widgets as sw

BUNDLED = ["lsat7", "disability", "phq9", "wellbeing", "bfi"]
# In seconds. Nobody feels a shorter fit.
FELT = 0.02


def compare(survey):
    """Our seconds and shortfall, then the peer's."""
    answers = survey.answers.astype(int)
    frame, family = survey.responses, "2PL" if answers.max() == 1 else "GRM"

    def ours():
        model = sw.IRT().fit(frame)
        model.standard_errors()
        return model

    our_time, model = timed(ours)
    peer_time, peer = timed(lambda: mirt.fit_mirt(answers, family))
    slopes, intercepts, guessing, traits = from_mirt(peer)
    exists = np.arange(intercepts.shape[1]) < answers.max(axis=0)[:, None]
    fits = [
        from_ours(sw.IRT(priors=False).fit(frame)),
        from_ours(model),
        (slopes, np.where(exists, intercepts, -np.inf), guessing, traits),
    ]
    best, our_score, peer_score = (score(answers, np.zeros(len(answers)), *fit) for fit in fits)
    return our_time, best - our_score, peer_time, best - peer_score


def main():
    warnings.simplefilter("ignore")
    surveys = {Path(path).stem: sw.read_survey(path) for path in sys.argv[1:]}
    print("| Data | People × items | Ours, ms | Short by | mirt, ms | Short by | Ratio |")
    print("|---|---|---|---|---|---|---|")
    ratios, felt = [], []
    for name, survey in (surveys or {name: sw.datasets.load(name) for name in BUNDLED}).items():
        ours, our_gap, theirs, their_gap = compare(survey)
        ratios.append(theirs / ours)
        if max(ours, theirs) > FELT:
            felt.append(theirs / ours)
        size = "{:,} × {}".format(*survey.answers.shape)
        cells = f"{1000 * ours:.0f} | {our_gap:.1f} | {1000 * theirs:.0f} | {their_gap:.1f}"
        print(f"| {name} | {size} | {cells} | {ratios[-1]:.1f} |", flush=True)
    print(f"Geometric mean of all {len(ratios)}: {geometric_mean(ratios):.1f}")
    if felt:
        print(f"Of the {len(felt)} where a side takes over 20 ms: {geometric_mean(felt):.1f}")


if __name__ == "__main__":
    main()
