"""Every public feature through each interface, at four sizes, with peak memory (Linux).

    python benchmarks/breadth.py [--only ranking] [--sizes 5000x25] [--limit 60]

Answers are five-point items with 2% gaps. Each cell is one first call in a process of its own, with
libraries imported and nothing cached. Memory is the rise of the peak resident size. With two
sizes, a last column gives the ratios of their times and of their memory.
"""

import argparse
import gc
import multiprocessing
import subprocess
import sys
import tempfile
import warnings
from contextlib import suppress
from functools import partial
from pathlib import Path
from time import perf_counter, sleep

from features import Inputs, features
from threadpoolctl import threadpool_limits
from timing import timed

SIZES = ["300x10", "5000x25", "100000x100", "5000x430"]
# Each is timed in a new process.
STARTS = {
    "Import": "import sirt_widgets",
    "A first curve": "import sirt_widgets as sw; sw.ItemCurves()._repr_mimebundle_()",
    "A first ranking": """import sirt_widgets as sw
model = sw.SupervisedIRT().fit(sw.datasets.load("phq9"))
sw.InformativenessRanking(model)._repr_mimebundle_()""",
    "The libraries that it needs": "import anywidget, matplotlib.figure, pandas, sklearn.base",
}


def megabytes(field):
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def measure(prepare, work, pipe):
    try:
        prepared = prepare()
        # A fork ends BLAS's threads. Start them again, as a kernel has them, and let them go idle.
        with threadpool_limits(1, "blas"):
            pass
        sleep(0.2)
        gc.collect()  # The first collection after a fork copies every page.
        Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
        pipe.send("ready")
        before, start = megabytes("VmRSS"), perf_counter()
        work(prepared)
        pipe.send((perf_counter() - start, megabytes("VmHWM") - before))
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


def in_words(result):
    if isinstance(result, str):
        return result
    return f"{float(f'{result[0]:.2g}'):g} s, {result[1]:.0f} MB"


def growth(first, last):
    """Of time and memory. Below 10 MB, memory is mostly what the allocator had to spare."""
    if isinstance(first, str) or isinstance(last, str):
        return ""
    return f"{last[0] / first[0]:.1f}, {max(last[1], 10) / max(first[1], 10):.1f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", default=[""], help="parts of the features' names")
    parser.add_argument("--sizes", nargs="*", default=SIZES, help="PEOPLExITEMS")
    parser.add_argument("--limit", type=int, default=120, help="seconds for one cell")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for name, program in STARTS.items():
        seconds, _ = timed(partial(subprocess.run, [sys.executable, "-c", program], check=True), 3)
        print(f"{name}: {seconds:.2f} s")

    with tempfile.TemporaryDirectory() as folder:
        warm_up = features(Inputs("200x6", folder))
        names = [name for name in warm_up if any(part in name for part in arguments.only)]
        for prepare, work in map(warm_up.get, names):
            with suppress(Exception):  # It shows in the table.
                result = work(prepare())
                getattr(result, "wait", list)()
        tables = [features(Inputs(size, folder)) for size in arguments.sizes]
        headings = arguments.sizes + ["Growth"] * (len(tables) == 2)
        print(f"\n| Feature | {' | '.join(headings)} |\n|---|{'---|' * len(headings)}")
        for name in names:
            results = [cell(*table[name], arguments.limit) for table in tables]
            cells = [*map(in_words, results), growth(results[0], results[-1])][: len(headings)]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
