"""The likelihood and the posterior, on paper."""

from matplotlib.figure import Figure

from sirt_core.survey import Answers
from sirt_widgets.kit import palette
from sirt_widgets.kit.charts import Axis, Chart, Panel
from sirt_widgets.kit.marks import Area, Line
from sirt_widgets.kit.paper_charts import on_paper
from sirt_widgets.teaching.scoring.table import ScoringTable


def scoring_figure(table: ScoringTable, answers: Answers, whose: str) -> Figure:
    trait, prior = table.trait, table.prior
    chances, likelihood, posterior = table.curves(answers)
    likelihood = (
        likelihood / likelihood[(trait >= table.domain[0]) & (trait <= table.domain[1])].max()
    )
    mean, sd = table.score(answers)
    along, near = Axis(table.trait_title, *table.domain), abs(trait - mean) <= sd
    left = [
        *(Line(trait, chance, palette.MUTED, width=0.7, opacity=0.6) for chance in chances),
        Line(color=palette.MUTED, width=0.7, label="Chance of each answer" * bool(len(chances))),
        Line(
            trait,
            likelihood,
            palette.SERIES[1],
            width=2.2,
            label="Likelihood: their product, scaled to 1",
        ),
    ]
    right = [
        Area(trait[near], [0 * posterior[near], posterior[near]], palette.ACCENT),
        Line(trait, prior, palette.MUTED, dashes="--", label="Prior"),
        Line(trait, posterior, palette.ACCENT, width=2.2, label="Posterior"),
    ]
    panels = [
        Panel(left, along, Axis("Chance", 0, 1.03), f"The likelihood of {whose}"),
        Panel(right, along, Axis("Density", 0), f"Score {mean:z.2f}, give or take {sd:.2f}"),
    ]
    return on_paper(Chart("", [panels], (8, 3.5), note=table.ends))
