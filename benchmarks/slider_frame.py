"""Time one step of a slider in an exported page: script plus layout, without painting.

python benchmarks/slider_frame.py [--people 5000] [--items 25 430] [--steps 100]
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import sirt_widgets as sw

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from browser.pages import ExportedPage, chromium

# Views draw in a microtask, which runs before the `await` returns. Asking for a box then forces
# style and layout. A step that had not redrawn a chart by then would time nothing, so it fails.
STOPWATCH = """async (control, steps) => {
    const root = control.closest(".sirt");
    const charts = () => [...root.querySelectorAll("svg")].map(chart => chart.innerHTML).join();
    const times = [];
    for (let step = 0; step < steps; step++) {
        const [before, up] = [charts(), step % 2 === 0];
        await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
        const start = performance.now();
        if (control.type === "range") {
            control.stepUp(up ? 1 : -1);
            control.dispatchEvent(new Event("input"));
        } else {
            const key = up ? "ArrowRight" : "ArrowLeft";
            control.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
        }
        await null;
        root.getBoundingClientRect();
        times.push(performance.now() - start);
        if (charts() === before) throw new Error("The step redrew no chart.");
    }
    return times;
}"""


def cases(n_people, sizes):
    """A title, a widget and the name of its slider."""
    yield "ItemCurves, no data", sw.ItemCurves(), "Discrimination"
    for n_items in sizes:
        survey = sw.simulate(n_people, n_items, "graded", separation=1.0).survey
        model = sw.SupervisedIRT().fit(survey)
        yield f"ItemCurves, {n_items} items", sw.ItemCurves(model), "Discrimination"
        yield f"ThresholdExplorer, {n_items} items", sw.ThresholdExplorer(model), "Cut-off"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=5000)
    parser.add_argument("--items", type=int, nargs="+", default=[25, 430])
    parser.add_argument("--steps", type=int, default=100)
    options = parser.parse_args()
    print(f"{options.people:,} people, Likert items; script plus layout for one step")
    with chromium() as browser, TemporaryDirectory() as folder:
        for title, widget, name in cases(options.people, options.items):
            tab = ExportedPage(browser, widget.wait(), Path(folder) / "page.html")
            control = tab.page.get_by_role("slider", name=name, exact=True).first
            times = control.evaluate(STOPWATCH, options.steps)
            middle, high, slowest = np.percentile(times, [50, 95, 100])
            print(
                f"{title:30} median {middle:5.1f} ms   95th percentile {high:5.1f} ms"
                f"   slowest {slowest:5.1f} ms"
            )
            tab.check_console()
            tab.page.close()


if __name__ == "__main__":
    main()
