"""Time a change in NeighborInspector, from the click to the picture, in real JupyterLab.

python benchmarks/inspector_click.py [--people 5000] [--items 25] [--rule scorecard]
"""

import argparse
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from browser.lab import jupyterlab
from browser.pages import chromium

# The neighbors' vote is redrawn only when Python's whole result has come. A task that is queued
# from an animation frame runs after that frame has been painted.
STOPWATCH = """control => new Promise(done => {
    const vote = document.querySelector(".sirt-ties").parentElement;
    const watcher = new MutationObserver(() => {
        watcher.disconnect();
        requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
    });
    watcher.observe(vote, {childList: true});
    const start = performance.now();
    if (control.type !== "range") return control.click();
    control.value = control.value === "7" ? 12 : 7;
    control.dispatchEvent(new Event("input"));
})"""
CONTROLS = {
    "An answer": ".sirt-questionnaire [role=radio][aria-checked=false]",
    "The next person": "[aria-label='Next person']",
    "The metric": "[aria-label='Weigh by'] [aria-checked=false]",
    "k": "input[aria-label=Neighbors]",
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=5000)
    parser.add_argument("--items", type=int, default=25)
    parser.add_argument("--rule", default="scorecard")
    parser.add_argument("--clicks", type=int, default=20)
    options = parser.parse_args()
    print(f"{options.people:,} x {options.items} Likert items, {options.rule}; click to picture")
    with (
        chromium() as browser,
        TemporaryDirectory() as folder,
        jupyterlab(browser, Path(folder)) as lab,
    ):
        page = lab.run(f"""
            survey = sw.simulate({options.people}, {options.items}, "graded", separation=1.0).survey
            sw.NeighborInspector(sw.SupervisedIRT(rule={options.rule!r}).fit(survey)).wait()
        """)
        for name, selector in CONTROLS.items():
            times = []
            for _ in range(options.clicks):
                page.wait_for_timeout(150)
                times.append(page.locator(selector).first.evaluate(STOPWATCH))
            print(f"{name:16} median {median(times):5.0f} ms   slowest {max(times):5.0f} ms")
        lab.check_console()


if __name__ == "__main__":
    main()
