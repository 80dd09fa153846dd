"""Every public feature through each interface, at four sizes, with peak memory (Linux).

    python benchmarks/breadth.py [--only ranking] [--sizes 5000x25] [--limit 60]

Answers are five-point items with 2% gaps. Each cell is one first call in a process of its own, with
libraries imported and nothing cached. Memory is the rise of the peak resident size.
"""

import argparse
import multiprocessing
import subprocess
import sys
import tempfile
import warnings
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd

import sirt_widgets as sw

SIZES = ["300x10", "5000x25", "100000x100", "5000x430"]


class Inputs:
    """What the features start from, each made when first needed."""

    def __init__(self, size, folder):
        self.n_people, self.n_items = map(int, size.split("x"))
        self.file = Path(folder, "output")
        shape = self.n_people, self.n_items
        self.survey = sw.simulate(*shape, "graded", separation=1.0, missing=0.02, seed=7).survey
        self.frame, self.outcome = self.survey.responses, self.survey.outcome
        skills = np.arange(self.n_items)[:, None] % 3 == np.arange(3)
        self.q = pd.DataFrame(skills.astype(int), self.frame.columns, ["a", "b", "c"])

    @cached_property
    def model(self):
        return sw.SupervisedIRT().fit(self.survey)

    @cached_property
    def ruled(self):
        self.model.predict(self.frame.head(1))
        return self.model

    @cached_property
    def csv(self):
        self.frame.assign(outcome=self.outcome).to_csv(self.file.with_suffix(".csv"), index=False)
        return self.file.with_suffix(".csv")

    @cached_property
    def saved(self):
        self.model.save(self.file)
        return self.file

    @cached_property
    def scores(self):
        """Continuous answers on three correlated skills."""
        random = np.random.default_rng(7)
        skills = random.normal(size=(self.n_people, 3)) + random.normal(size=(self.n_people, 1))
        values = 0.6 * skills @ self.q.T.to_numpy() + random.normal(size=self.frame.shape)
        return pd.DataFrame(values, columns=self.frame.columns).where(self.frame.notna())

    @cached_property
    def panel(self):
        """The same rows as five waves."""
        rows = np.arange(self.n_people)
        steady = self.scores.groupby(rows // 5).transform("mean")
        return (self.scores + steady).assign(person=rows // 5, wave=rows % 5)

    @cached_property
    def growth(self):
        return sw.GrowthModel(self.q).fit(self.panel)

    @cached_property
    def q_fit(self):
        return sw.QMatrixModel(self.q).fit(self.scores)


def shown(widget):
    """What a notebook does before the first view appears."""
    widget._repr_mimebundle_()
    return widget


def changed(name, value):
    return lambda widget: (setattr(widget, name, value), widget.wait())


def features(d):
    """Name: (what to make first, off the clock; what to time)."""
    nothing, model, ruled = (lambda: None), (lambda: d.model), (lambda: d.ruled)
    by_neighbors = sw.SupervisedIRT(rule="neighbors_ks")
    table = {
        "read_survey, CSV": (lambda: d.csv, lambda path: sw.read_survey(path, outcome="outcome")),
        "IRT.fit": (nothing, lambda _: sw.IRT().fit(d.survey)),
        "SupervisedIRT.fit(survey)": (nothing, lambda _: sw.SupervisedIRT().fit(d.survey)),
        "SupervisedIRT.fit(X, y)": (nothing, lambda _: sw.SupervisedIRT().fit(d.frame, d.outcome)),
        "informativeness": (model, lambda m: m.informativeness()),
        "standard_errors": (model, lambda m: m.standard_errors()),
        "item_fit": (model, lambda m: m.item_fit()),
        "local_dependence": (model, lambda m: m.local_dependence()),
        "trait_scores": (model, lambda m: m.trait_scores(d.frame)),
        "predict_proba, first": (model, lambda m: m.predict_proba(d.frame)),
        "predict_proba, again": (ruled, lambda m: m.predict_proba(d.frame)),
        "neighbors of 100": (model, lambda m: m.neighbors(d.frame.head(100))),
        "neighbor rule, fit and predict": (
            nothing,
            lambda _: by_neighbors.fit(d.survey).predict(d.survey),
        ),
        "informativeness_intervals": (model, lambda m: m.informativeness_intervals(progress=False)),
        "evaluate": (model, lambda m: sw.evaluate(m, d.survey, progress=False)),
        "shorten": (nothing, lambda _: sw.shorten(d.survey, progress=False)),
        "save": (model, lambda m: m.save(d.file)),
        "load": (lambda: d.saved, sw.load),
        "report": (model, lambda m: sw.report(m, d.file.with_suffix(".html"), progress=False)),
        "export_tables": (model, lambda m: sw.export_tables(m, d.file.with_suffix(".xlsx"))),
        "bq_regression": (
            lambda: d.scores,
            lambda y: sw.bq_regression(
                y,
                y.iloc[:, :3]
                .fillna(0)
                .add(np.arange(len(y)) % 7, axis=0)
                .set_axis(d.q.columns, axis=1),
                d.q,
            ),
        ),
        "QMatrixModel.fit, normal": (lambda: d.scores, lambda y: sw.QMatrixModel(d.q).fit(y)),
        "QMatrixModel.fit, graded": (
            lambda: (d.scores / 1.2).round().clip(-2, 2),
            lambda y: sw.QMatrixModel(d.q, "graded").fit(y),
        ),
        "modification_indices": (lambda: d.q_fit, lambda fit: fit.modification_indices()),
        "GrowthModel.fit": (lambda: d.panel, lambda panel: sw.GrowthModel(d.q).fit(panel)),
        "GrowthModel.track": (lambda: d.growth, lambda growth: growth.track(d.panel)),
    }
    widgets = {
        "ItemCurves": (model, sw.ItemCurves, changed("selection", ["q2"])),
        "InformativenessRanking": (model, sw.InformativenessRanking, changed("selection", ["q2"])),
        "NeighborInspector": (ruled, sw.NeighborInspector, changed("row", 5)),
        "ThresholdExplorer": (ruled, sw.ThresholdExplorer, changed("threshold", 0.1)),
        "CodebookEditor": (lambda: d.frame, sw.CodebookEditor, None),
        "QMatrixEditor": (
            lambda: d.scores,
            lambda y: sw.QMatrixEditor(y, d.q),
            lambda w: (w.toggle("q1", "b"), w.wait()),
        ),
        "TrajectoryViewer": (
            lambda: d.growth,
            lambda growth: sw.TrajectoryViewer(growth, d.panel),
            None,
        ),
        "explore": (lambda: d.survey, sw.explore, None),
    }
    for name, (source, build, click) in widgets.items():

        def ready(source=source, build=build):
            return build(source()).wait()

        table[f"{name}, first view"] = (source, lambda made, build=build: shown(build(made)))
        if click:
            table[f"{name}, click"] = (ready, click)
        table[f"{name}, to_html"] = (ready, lambda widget: widget.to_html())
    return table


def megabytes(field):
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def measure(prepare, work, pipe):
    try:
        prepared = prepare()
        Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
        pipe.send("ready")
        before, start = megabytes("VmRSS"), perf_counter()
        work(prepared)
        pipe.send(f"{perf_counter() - start:.2g} s, {megabytes('VmHWM') - before:.0f} MB")
    except Exception as error:
        pipe.send(f"{type(error).__name__}: {error}"[:120])


def cell(prepare, work, limit):
    ours, theirs = multiprocessing.Pipe()
    child = multiprocessing.get_context("fork").Process(
        target=measure, args=(prepare, work, theirs)
    )
    child.start()
    result = ours.recv() if ours.poll(limit) else f"set-up over {limit} s"
    if result == "ready":
        result = ours.recv() if ours.poll(limit) else f"over {limit} s"
    child.kill()
    return result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", default=[""], help="parts of the features' names")
    parser.add_argument("--sizes", nargs="*", default=SIZES, help="PEOPLExITEMS")
    parser.add_argument("--limit", type=int, default=120, help="seconds for one cell")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for statement in ("", "; sirt_widgets.ItemCurves()", "; sirt_widgets.SupervisedIRT()"):
        start = perf_counter()
        subprocess.run([sys.executable, "-c", f"import sirt_widgets{statement}"], check=True)
        print(f"`import sirt_widgets{statement}`: {perf_counter() - start:.2f} s")

    with tempfile.TemporaryDirectory() as folder:
        warm_up = features(Inputs("200x6", folder))
        names = [name for name in warm_up if any(part in name for part in arguments.only)]
        for prepare, work in map(warm_up.get, names):
            with suppress(Exception):  # It shows in the table.
                result = work(prepare())
                getattr(result, "wait", list)()
        tables = [features(Inputs(size, folder)) for size in arguments.sizes]
        print(f"\n| Feature | {' | '.join(arguments.sizes)} |\n|---|{'---|' * len(tables)}")
        for name in names:
            cells = [cell(*table[name], arguments.limit) for table in tables]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
