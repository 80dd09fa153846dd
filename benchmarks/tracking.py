"""The particle filter's time and memory, beside the `particles` package on the same model.

Usage: python benchmarks/tracking.py [--quick] [--peer PYTHON] [--plans]

`particles` needs NumPy 1, so PYTHON is the interpreter of an environment of its own.
`--plans` measures instead how far planned items beat random ones.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from timing import timed

import sirt_widgets as sw

PEER_PEOPLE = 100


def make_model(kind, skills, items):
    random = np.random.default_rng(0)
    cells = np.arange(items)[:, None] % skills == np.arange(skills)
    return sw.GrowthModel.from_parameters(
        cells * random.lognormal(0.2, 0.3, cells.shape),
        residual_variances=1.0 if kind == "normal" else None,
        intercepts=random.normal(size=items),
        transition=0.8,
        drift=0.1,
        innovation=0.2,
    )


def measure(kind, people, waves, skills, items, particles):
    model = make_model(kind, skills, items)
    panel = sw.simulate_panel(model, people, waves).panel
    return model, panel, *timed(partial(model.track, panel, "particles", particles))


def run_peer(python, kind, model, panel, size):
    """Seconds for each person, and the means, of the panel's first people."""
    answers = panel[model.loadings_.index].to_numpy().reshape(size["people"], size["waves"], -1)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "exchange.npz"
        np.savez(
            path,
            answers=answers[:PEER_PEOPLE],
            normal=kind == "normal",
            particles=size["particles"],
            **{
                name: getattr(model, f"{name}_")
                for name in ("loadings", "intercepts", "transition", "drift", "innovation")
            },
        )
        subprocess.run([python, Path(__file__).with_name("tracking_peer.py"), path], check=True)
        with np.load(path) as result:
            return float(result["seconds"]), result["means"]


def compare(peer, kind, model, panel, size):
    """With as many particles as the peer has, and with fewer for as long as ours err less."""
    each, means = run_peer(peer, kind, model, panel, size)
    best = model.track(panel[: len(means)], n_particles=20_000, seed=1)

    def error(found):
        return np.sqrt((((found[: len(means)] - best.mean) / best.sd) ** 2).mean(axis=None))

    total = each * size["people"]
    print(
        f"  particles: {total:.1f} s (scaled from {len(means)} rows), error {error(means):.3f} SD"
    )
    for count in size["particles"] // 2 ** np.arange(5):
        seconds, tracks = timed(partial(model.track, panel, "particles", count))
        if (ours := error(tracks.mean)) > error(means):
            break
        print(f"  ours with {count}: {total / seconds:.1f} times as fast, error {ours:.3f} SD")


def speed(size, peer):
    for kind in ("normal", "binary"):
        model, panel, seconds, _ = measure(kind, **size)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        peak /= 1e6 if sys.platform == "darwin" else 1e3
        print(f"{kind}, {size}: {seconds:.2f} s; the process's peak is {peak:.0f} MB")
        if peer:
            compare(peer, kind, model, panel, size)
    for name, value in size.items():
        doubled = measure("binary", **size | {name: 2 * value})[2]
        print(f"binary, twice the {name}: {doubled / seconds:.2f} times as long")


def plans(people, budget=6):
    for kind in ("normal", "binary"):
        model, random = make_model(kind, 3, 60), np.random.default_rng(0)
        truth, items = sw.simulate_panel(model, people, 2), model.loadings_.index
        first, second = (rows for _, rows in truth.panel.groupby("wave"))
        asked = {
            "planned": [model.plan_items(first, who, budget).index for who in first["person"]],
            "random": [random.permutation(items)[:budget] for _ in range(people)],
        }
        for name, chosen in asked.items():
            shown = second.copy()
            shown[items] = shown[items].where(np.array([items.isin(own) for own in chosen]))
            tracks = model.track(pd.concat([first, shown]))
            variance, error = (
                (table.xs(1, level="wave") ** 2).mean(axis=None)
                for table in (tracks.sd, tracks.mean - truth.skills)
            )
            print(f"{kind}, {name}: posterior variance {variance:.3f}, squared error {error:.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--plans", action="store_true")
    parser.add_argument("--peer")
    options = parser.parse_args()
    if options.plans:
        plans(20 if options.quick else 300)
    else:
        people = 5 if options.quick else 1000
        speed(
            {"people": people, "waves": 10, "skills": 3, "items": 20, "particles": 500},
            options.peer,
        )
