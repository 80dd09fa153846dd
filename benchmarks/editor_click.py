"""The time from a click on a cell of QMatrixEditor to the painted refit, in real JupyterLab.

Usage: python benchmarks/editor_click.py [--clicks N] [--only bfi|ecpe]

Each click is on another cell, chosen at random, so that no fit comes from the editor's memory. An
untimed undo follows it. The data come from ../shared.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from browser.lab import jupyterlab
from browser.pages import chromium
from shared_files import shared_path

# The item model, and the goal in milliseconds.
CASES = {"bfi": ("normal", 100), "ecpe": ("auto", 1000)}
# The grid has `data-old` from when it shows the edit until it shows that edit's fit.
ARM = """grid => {
    window.refitted = new Promise(resolve => {
        const painted = () => new Promise(done => requestAnimationFrame(() => setTimeout(done)));
        document.addEventListener("click", click => {
            const observer = new MutationObserver(async () => {
                if (grid.hasAttribute("data-old")) return;
                observer.disconnect();
                await painted();
                resolve(performance.now() - click.timeStamp);
            });
            observer.observe(grid, {attributeFilter: ["data-old"]});
        }, {once: true, capture: true});
    });
}"""


def timed_click(page, target):
    page.locator(".sirt-matrix").evaluate(ARM)
    target.click()
    return page.evaluate("window.refitted")


def measure(lab, name, clicks):
    """Milliseconds for each click, and whether it removed a 1."""
    data, q = (str(shared_path(f"data/{file}.csv")) for file in (name, f"{name}_q"))
    page = lab.run(f"""
        import pandas as pd
        editor = sw.QMatrixEditor(pd.read_csv({data!r}), {q!r}, item_model={CASES[name][0]!r})
        editor.wait()
    """)
    cells = np.array(lab.evaluate("editor.q.to_numpy()"))
    chosen = np.random.default_rng(0).permutation(cells.size)[:clicks]
    times = []
    for row, column in zip(*np.unravel_index(chosen, cells.shape), strict=True):
        line = page.locator(".sirt-matrix tbody tr").nth(int(row))
        times.append(timed_click(page, line.get_by_role("gridcell").nth(int(column))))
        assert lab.evaluate(f"editor.fit.q_.iloc[{row}, {column}]") != cells[row, column]
        timed_click(page, page.get_by_role("button", name="Undo"))
    lab.reset()
    return np.array(times), cells.flat[chosen] == 1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clicks", type=int, default=30)
    parser.add_argument("--only", choices=CASES)
    options = parser.parse_args()
    print("| Data | Click | Clicks | Median, ms | 90th percentile | Slowest | Goal |")
    print("|---|---|---|---|---|---|---|")
    with (
        tempfile.TemporaryDirectory() as folder,
        chromium() as browser,
        jupyterlab(browser, Path(folder)) as lab,
    ):
        for name in [options.only] if options.only else CASES:
            times, removed = measure(lab, name, options.clicks)
            for kind, own in [("0 to 1", times[~removed]), ("1 to 0", times[removed])]:
                if len(own):
                    figures = " | ".join(
                        f"{time:.0f}" for time in np.percentile(own, [50, 90, 100])
                    )
                    print(f"| {name} | {kind} | {len(own)} | {figures} | {CASES[name][1]} |")
        lab.check_console()


if __name__ == "__main__":
    main()
