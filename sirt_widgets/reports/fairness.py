"""The report's section on differential item functioning."""

from sirt_core.fairness import LEVEL, Dif, dif
from sirt_core.survey import ItemName, Survey
from sirt_widgets.fairness import words
from sirt_widgets.fairness.drawn import drawn, leading_first
from sirt_widgets.fairness.figure import fairness_chart
from sirt_widgets.reports.blocks import Block, Notes, Picture, Section, shown, table, with_interval


def analysis_of(fairness: Dif | ItemName, survey: Survey | None) -> Dif:
    """`report`'s argument as a result."""
    if isinstance(fairness, Dif):
        return fairness
    if survey is None:
        raise ValueError("This model has no people to group. Give fairness= a result of sw.dif.")
    return dif(survey, fairness)


def fairness_section(result: Dif) -> Section:
    order, names, wording = (
        leading_first(result),
        words.group_names(result),
        words.wording_in(result),
    )
    name_of = dict(zip(result.compared.labels, names, strict=True))
    items, groups = result.items.loc[order].dropna(subset="statistic"), result.groups.reset_index()
    by_item = {
        "Question": [wording[item] for item in items.index],
        "Finding": [words.verdict(row) for _, row in items.iterrows()],
        "Anchor": ["Yes" * anchor for anchor in items["anchor"]],
        "Group": [name_of[label] for label in items["group"]],
        "Effect": with_interval(items, "effect", "+.2f"),
        "χ²": shown(items["statistic"], ".1f"),
        "df": shown(items["df"], ".0f"),
        "Adjusted p": [p.replace("0.000", "< 0.001") for p in shown(items["p_adjusted"], ".3f")],
    }
    by_group = {
        "Scale": map(str, groups["scale"]),
        "Group": [name_of[label] for label in groups["group"]],
        "People": shown(groups["people"], ",.0f"),
        "Gap, trusting every item": shown(groups["naive_mean"], "+.2f"),
        "Gap, trusting the anchors": shown(groups["mean"], "+.2f"),
        "95% margin": shown(groups["mean_margin"]),
        "Points from flagged items": shown(groups["total_effect"], "+.2f"),
    }
    blocks: list[Block] = [
        words.headline(result),
        words.CAVEAT,
        Picture(
            fairness_chart(drawn(result, order)),
            "The effects with their 95% intervals, and the first question's curve in each group.",
        ),
        table(
            f"Points against people of “{names[0]}” with the same trait, and 95% intervals",
            by_item,
            n_worded=4,
            marked=range(len(result.flagged)),
        ),
        table(f"The groups. Gaps are in standard deviations of “{names[0]}”", by_group, n_worded=2),
        "Each question's slope and thresholds were tested by likelihood ratio in a 2PL or graded "
        "model, with a mean and variance for each group. A question is flagged if its p-value is "
        f"under {LEVEL} after the Benjamini-Hochberg correction, and its curves lie at least "
        f"{result.min_size:g} of its standard deviation apart on average.",
    ]
    return Section("Fairness", [*blocks, *[Notes(result.notes)] * bool(result.notes)])
