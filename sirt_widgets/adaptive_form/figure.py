"""An adaptive form on paper: its length beside fixed forms, and its questions' use."""

from matplotlib.figure import Figure

from sirt_core.adaptive import AdaptiveQuestionnaire
from sirt_widgets.kit import palette
from sirt_widgets.kit.charts import Axis, Chart, Panel, Row
from sirt_widgets.kit.marks import Bars, Dots, Line
from sirt_widgets.kit.paper_charts import on_paper
from sirt_widgets.kit.wording import shown_wording

# More would not be legible.
_MOST_ROWS = 15


def adaptive_figure(form: AdaptiveQuestionnaire) -> Figure:
    summary, curve, fixed = form.summary(), form.curve(), form.fixed_forms()
    measure, usage = form.settings.aim, form.usage().head(_MOST_ROWS)
    lengths = Panel(
        [
            Line(fixed.index, fixed, palette.MUTED, size=3, label="Fixed forms"),
            Line(curve["questions"], curve[measure], palette.ACCENT, label="Adaptive"),
            Dots(summary["questions"], summary[measure], palette.ACCENT, label="This form"),
        ],
        Axis("Questions asked, on average", 0, whole=True),
        Axis("Standard error of the trait")
        if form.outcome is None
        else Axis("Same decision as the full form", percent=True),
    )
    wording = shown_wording(form.questions)
    uses = Panel(
        [Bars(usage, range(len(usage)), palette.ACCENT)],
        Axis("People who are asked it", 0, 1, percent=True, most_steps=4),
        Axis.of_rows((Row(wording[name]) for name in usage.index), lines=1),
        f"The {len(usage)} most used" * (len(usage) < len(form.questions)),
    )
    title = (
        f"It asks {summary['questions']:.1f} of {len(form.questions)} questions on average. "
        f"A fixed form needs {summary['fixed_form']:.0f} to do as well"
    )
    return on_paper(Chart(title, [[lengths, uses]], (8.5, 3.9), widths=(3, 2)))
