"""The checks of whether one trait describes the answers, or one trait for each scale."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import ndtr

from sirt_core.arrays import Floats
from sirt_core.irt import FEWEST_ITEMS, WEAK_SLOPE, keys_of, pair_sums, second_trait
from sirt_core.words import counted
from sirt_widgets.findings.finding import Finding, named
from sirt_widgets.kit.scales import has_scales, homes_of, scale_models, scales_named

if TYPE_CHECKING:
    from sirt_core.irt.estimators import ItemModel

# For all items, or all pairs, together. Both tests reject too often in small samples.
SIGNIFICANCE = 0.01
MISFIT_RMSEA = 0.03
DEPENDENT_Q3 = 0.2
# Two equal halves of a questionnaire whose traits correlate about 0.73.
STRONG_SECOND_TRAIT = 0.15
FEWEST_COMPLETE_ROWS = 50


def is_one_trait_enough(model: "ItemModel") -> Finding:
    """By the strength of the strongest pattern of correlations that the model leaves."""
    unchecked = "Whether one trait is enough was not checked."
    if model.survey_ is None:
        return Finding("unknown", unchecked, _without_people(model))
    if has_scales(model):
        return _is_each_scale_one_trait(model)
    if len(model.questions_) < FEWEST_ITEMS:
        return Finding("unknown", unchecked, f"That takes at least {FEWEST_ITEMS} questions.")
    survey, answers, _ = model.training_rows("Dimensionality")
    second = second_trait(
        model.scorer(), model.class_shares_, answers, survey.case_weights, model.design_effect_
    )
    if not second.strength and second.detectable > STRONG_SECOND_TRAIT:
        text = "No second trait shows, but with this few answers a sizable one could be missed."
        return Finding("unknown", "The data are too few to say whether one trait is enough.", text)
    if not second.strength:
        text = "What it leaves of the correlations between questions is no more than chance."
        return Finding("good", "One trait is enough.", text)
    order = [model.questions_[place].name for place in np.argsort(second.sides)]
    sides = order[:2], order[:-3:-1]
    text = (
        f"A second pattern in the answers is {second.strength:.0%} as strong as the first. It sets "
        f"{named(model, sides[0])} apart from {named(model, sides[1])}."
    )
    if second.strength < STRONG_SECOND_TRAIT:
        return Finding("good", "One trait is nearly enough.", text, (*sides[0], *sides[1]))
    text += " A single trait score blends different things; a Q-matrix model keeps them apart."
    return Finding("caution", "One trait is not enough.", text, (*sides[0], *sides[1]))


def _is_each_scale_one_trait(model: "ItemModel") -> Finding:
    found = {trait: is_one_trait_enough(part) for trait, part in scale_models(model).items()}
    split, unknown = ([t for t in found if found[t].level == is_] for is_ in ("caution", "unknown"))
    too_few = f" Too few questions or answers to tell: {scales_named(unknown)}." * bool(unknown)
    if split:
        items = found[split[0]].items
        text = (
            f"In {scales_named(split[:1])}, a second pattern sets {named(model, items[:2])} apart "
            f"from {named(model, items[2:])}. Consider splitting it in the Q-matrix.{too_few}"
        )
        return Finding(
            "caution", f"One trait is not enough for {scales_named(split)}.", text, items
        )
    if len(unknown) == len(found):
        return Finding("unknown", "Whether each scale is one trait is not known.", too_few.strip())
    text = f"No scale that could be checked holds a strong second pattern.{too_few}"
    return Finding("good", "One trait for each scale is enough.", text)


def _keys(model: "ItemModel") -> pd.DataFrame:
    """By fitted item, its `Keys`: within its scale if there are several, and NaN if in none."""
    names = pd.Index([question.name for question in model.questions_], name="item")
    if not has_scales(model):
        keys = keys_of(model)
        columns = {"slope": keys.slopes, "chance": keys.chance, "weak": keys.weak}
        return pd.DataFrame(columns | {"overruled": keys.overruled}, names)
    homes = homes_of(model)
    parts = (_keys(part).assign(trait=trait) for trait, part in scale_models(model).items())
    table = pd.concat(part[part.index.map(homes) == part["trait"]] for part in parts)
    table = table.drop(columns="trait").reindex(names)
    return table.assign(weak=table["weak"].eq(True), overruled=table["overruled"].eq(True))


def weak_items(model: "ItemModel") -> Finding:
    """Items whose curve is nearly flat, and so fits well, and those that one slope misreads."""
    unchecked = "Whether each question follows the trait was not checked."
    if model.survey_ is None and {"1pl", "rasch"} & {*model.item_models_}:
        return Finding("unknown", unchecked, _without_people(model))
    if len(model.questions_) < FEWEST_ITEMS:
        return Finding("unknown", unchecked, f"That takes at least {FEWEST_ITEMS} questions.")
    keys = _keys(model)
    table = keys.loc[keys["weak"] | keys["overruled"], ["slope", "weak"]]
    table = table.sort_values("slope", kind="stable")
    trait = "its scale's trait" if has_scales(model) else "the trait"
    if table.empty:
        text = "None has a curve that is nearly flat."
        return Finding("good", f"Every question follows {trait}.", text)
    weak, against = table.index[table["weak"]], table.index[~table["weak"]]
    sentences, tied = [], "the Rasch model" if "rasch" in model.item_models_ else "the 1PL"
    if len(against):
        sentences.append(
            f"Answers to {named(model, against)} run against the rest, but {tied} counts every "
            "question the same way. Check their keys."
        )
    if len(weak):
        sentences.append(
            f"Answers to {named(model, weak)} say next to nothing about the trait. Look for "
            "unclear wording, a wrong key, or another subject."
        )
    if len(weak) and model.outcome_question_ is not None:
        sentences.append("Such a question can still tell the groups apart.")
    if (keys["chance"][keys["weak"]] * np.sqrt(model.design_effect_) > WEAK_SLOPE).any():
        sentences.append("With so few answers, a sound question can also look like this.")
    headline = f"The trait does not describe {counted(len(table), 'question')}."
    return Finding("caution", headline, " ".join(sentences), tuple(table.index), table)


def misfitting_items(model: "ItemModel") -> Finding:
    """Items whose S-X2 is both significant and large: in a big sample, all are significant."""
    unchecked = "The fit of the questions was not checked."
    try:
        fit = model.item_fit().dropna(subset=["p_value"])
    except ValueError:
        return Finding("unknown", unchecked, _without_people(model))
    if (
        len(model.questions_) < FEWEST_ITEMS
        or fit.empty
        or fit["people"].max() < FEWEST_COMPLETE_ROWS
    ):
        text = f"That takes {FEWEST_ITEMS} questions and {FEWEST_COMPLETE_ROWS} people with no gap."
        return Finding("unknown", unchecked, text)
    significant = fit["p_value"] < SIGNIFICANCE / len(fit)
    table = fit[significant & (fit["rmsea"] >= MISFIT_RMSEA)].sort_values("rmsea", ascending=False)
    text = f"Checked on the {fit['people'].max():,.0f} people who answered every question."
    if slight := int(significant.sum()) - len(table):
        text += f" For {counted(slight, 'question')} a departure is detectable, but small."
    if table.empty:
        return Finding("good", "No question departs much from its curve.", text)
    items = tuple(table.index)
    headline = f"The curves fit {counted(len(items), 'question')} poorly."
    text = f"Read with care what the model says of {named(model, items)}. {text}"
    return Finding("caution", headline, text, items, table)


def dependent_pairs(model: "ItemModel") -> Finding:
    """Pairs whose Q3 is both significantly above 0 and far above that of the average pair."""
    unchecked = "Overlap between questions was not checked."
    try:
        q3 = model.local_dependence().to_numpy()
    except ValueError:
        return Finding("unknown", unchecked, _without_people(model))
    rows, columns = np.nonzero(np.triu(np.isfinite(q3), 1))
    if len(q3) < FEWEST_ITEMS or not len(rows):
        text = f"That takes at least {FEWEST_ITEMS} questions that the same people answered."
        return Finding("unknown", unchecked, text)
    # Q3 changes its sign with an item's key, and what counts is agreement along the trait.
    keys = _keys(model)
    slopes, own = keys["slope"].fillna(0).to_numpy(), model.items_.slopes[:, 0]
    # A nominal item's answers count in the trait's order, which may be against most keys.
    ordered = model.items_.ordered
    signs = np.where(ordered, np.sign(slopes), np.copysign(1, slopes @ (own * ordered)))
    values = q3[rows, columns]
    # An item that is off the trait has no such direction: its slope's sign is chance. Nor have two
    # items of different scales.
    weak = np.abs(slopes) < WEAK_SLOPE
    unsigned = weak[rows] | weak[columns]
    if has_scales(model):
        homes = keys.index.map(homes_of(model)).to_numpy()
        unsigned |= homes[rows] != homes[columns]
    values = np.where(unsigned, np.abs(values), values * signs[rows] * signs[columns])
    people = _answered_both(model)[rows, columns]
    excess = values - np.average(values, weights=people)
    fisher = np.arctanh(np.clip(values, -0.9999, 0.9999)) * np.sqrt(np.maximum(people - 3, 0))
    flagged = np.flatnonzero((excess > DEPENDENT_Q3) & (ndtr(-fisher) < SIGNIFICANCE / len(rows)))
    if not len(flagged):
        text = "No two are much more alike than the trait explains."
        return Finding("good", "No two questions overlap.", text)
    flagged = flagged[np.argsort(-excess[flagged], kind="stable")]
    names = [question.name for question in model.questions_]
    pairs = [(names[rows[pair]], names[columns[pair]]) for pair in flagged]
    table = pd.DataFrame(
        {"q3": values[flagged], "above_average": excess[flagged]},
        pd.MultiIndex.from_tuples(pairs, names=["item", "other_item"]),
    )
    headline = f"There is overlap in {counted(len(pairs), 'pair')} of questions."
    text = (
        f"Answers to {named(model, pairs[0])}{', above all,' * (len(pairs) > 1)} are more alike "
        "than the trait explains. Overlap makes reliability look higher than it is, "
        "and a short form seldom needs both questions of a pair."
    )
    items = tuple(dict.fromkeys(name for pair in pairs for name in pair))
    return Finding("caution", headline, text, items, table)


CHECKS: dict[str, Callable[["ItemModel"], Finding]] = {
    "traits": is_one_trait_enough,
    "weak": weak_items,
    "misfit": misfitting_items,
    "dependence": dependent_pairs,
}


def _without_people(model: "ItemModel") -> str:
    why = "was saved without them" if model.n_people_ else "was made from parameters alone"
    return f"This check needs people's answers, and the model {why}."


def _answered_both(model: "ItemModel") -> Floats:
    """(items, items), effective numbers of people; without rows, as if gaps fell at random."""
    counts = model.counts_.expected.sum(axis=(0, 3))
    if model.survey_ is None:
        answered: Floats = counts.sum(axis=1)
        return answered[:, None] * answered / model.n_people_
    survey, answers, _ = model.training_rows("Local dependence")
    return pair_sums(answers, survey.case_weights) / model.design_effect_
