"""Accuracy by length, and a form's place on it, as the browser and the figure draw them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from sirt_core.survey.question import ItemName

if TYPE_CHECKING:
    from sirt_core.prediction.shortening import Shortening

ACCURACY = ["auc", "auc_low", "auc_high"]


def drawn_curve(found: "Shortening") -> dict[str, Any]:
    """`Curve` in js/src/widgets/informativeness-ranking/state.ts, less its notes."""
    return {
        "points": found.curve[ACCURACY].reset_index().to_dict("records"),
        "full": found.full[ACCURACY].to_dict(),
        "recommended": found.curve["items"].loc[found.length],
    }


def drawn_form(found: "Shortening", items: Sequence[ItemName]) -> dict[str, Any]:
    """A form's `length` and accuracy, and whether it is the `searched` one of that length."""
    length = len(items)
    searched = set(items) == set(found.curve["items"].get(length, ()))
    # These people chose the search's form, so its own score flatters it. The curve doesn't.
    accuracy = found.curve.loc[length] if searched else found.accuracy(items)
    return {name: accuracy[name] for name in ACCURACY} | {"length": length, "searched": searched}
