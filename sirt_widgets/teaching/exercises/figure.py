"""Exercises as a worksheet."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from sirt_widgets.kit import palette
from sirt_widgets.kit.charts import Axis, Chart, Panel, in_columns
from sirt_widgets.kit.marks import Dashes, Line, Rule
from sirt_widgets.kit.paper_charts import on_paper
from sirt_widgets.teaching.exercises.exercise import TRAIT, Exercise, chances_above
from sirt_widgets.teaching.exercises.pool import Pool

# A worksheet may be printed in gray.
_STYLES: tuple[Dashes, ...] = ("-", "--", "-.")
_ON_PAPER = "Estimate the discrimination and the difficulty of this curve, and any guessing."


def worksheet(exercises: Sequence[Exercise], pool: Pool) -> Figure:
    along, panels = Axis(pool.trait.capitalize(), TRAIT[0], TRAIT[-1], most_steps=8), []
    for number, exercise in enumerate(exercises, start=1):
        marks = [
            Line(
                TRAIT,
                curve,
                palette.series_color(place),
                dashes=_STYLES[place],
                label="" if step else name,
            )
            for place, (shape, name) in enumerate(zip(exercise.items, exercise.names, strict=True))
            for step, curve in enumerate(chances_above(shape))
        ]
        if exercise.trait is not None:
            marks.append(Rule(x=exercise.trait, color=palette.INK, dashes=":", width=1))
        title = f"{number}. {exercise.prompt if exercise.choices else _ON_PAPER}"
        chance = Axis("Chance", -0.02, 1.02, percent=True, grid=True)
        panels.append(Panel(marks, along, chance, title, own_legend=True))
    grid = in_columns(panels, 2)
    return on_paper(Chart("", grid, (4.4 * len(grid[0]), 3.4 * len(grid)), note=pool.ends))
