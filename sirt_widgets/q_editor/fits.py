"""Fits of the designs that were visited, each started from a neighbor and kept for undo."""

import re
import warnings
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from sirt_core.bq.comparison import Comparison
from sirt_core.bq.identification import IdentificationWarning
from sirt_core.bq.likelihood import Progress
from sirt_core.bq.model import QMatrixModel
from sirt_widgets.kit.background import STATE_LOCK
from sirt_widgets.q_editor.design import Design, Key
from sirt_widgets.q_editor.history import Step
from sirt_widgets.q_editor.material import Material

# A fit holds arrays as long as the data, so only this many are kept beside the versions'.
RECENT_FITS = 16


class Fits:
    """Take a `turn` to use it or its models, which work out their tables on first use.

    Attributes:
        pinned: The designs whose fits are never forgotten.
    """

    def __init__(self, material: Material) -> None:
        self._busy = False
        self.pinned: Collection[Key] = ()
        self._material = material
        self._models: dict[Key, QMatrixModel] = {}
        self._comparisons: dict[tuple[Key, Key], Comparison | None] = {}
        if given := material.model:
            self._models[Design(given.q).key] = given

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Waiting gives up the widgets' lock, which the thread whose turn it is may need."""
        with STATE_LOCK:
            STATE_LOCK.wait_for(lambda: not self._busy)
            self._busy = True
        try:
            yield
        finally:
            with STATE_LOCK:
                self._busy = False
                STATE_LOCK.notify_all()

    def has(self, design: Design) -> bool:
        return design.key in self._models

    def model(
        self, design: Design, progress: Progress | None = None, near: Design | None = None
    ) -> QMatrixModel | None:
        """None if there are no answers. A new fit starts from that of `near`, or from the last."""
        if not self._material.has_answers:
            return self._models.get(design.key)
        model = self._models.pop(design.key, None) or self._fit(design, progress, near)
        self._models[design.key] = model
        for key in [key for key in self._models if key not in self.pinned][:-RECENT_FITS]:
            del self._models[key]
        return model

    def compare(
        self, first: Design, second: Design, progress: Progress | None = None
    ) -> Comparison | None:
        """None if there are no answers, or if the two have different items."""
        pair = (first.key, second.key)
        if pair not in self._comparisons:
            one, other = self.model(first, progress), self.model(second, progress, near=first)
            found = None
            if one and other and one.estimate_.q.items == other.estimate_.q.items:
                found = one.compare(other)
                if one.estimate_.structure.deficiency or other.estimate_.structure.deficiency:
                    # The likelihood ratio is then not chi-square.
                    found = replace(found, chi_square=None, df=None, p_value=None)
            self._comparisons[pair] = found
        return self._comparisons[pair]

    def baseline(self, path: Sequence[Step]) -> int | None:
        """The step to measure the last change from: the latest fitted one with another model."""
        if not self._material.has_answers:
            return None
        here = path[-1].design
        others = [place for place, step in enumerate(path) if not step.design.same_model(here)]
        fitted = [
            place
            for place in others
            if self.has(path[place].design)
            or (path[place].design.key, here.key) in self._comparisons
        ]
        return max(fitted or others, default=None)

    def _fit(self, design: Design, progress: Progress | None, near: Design | None) -> QMatrixModel:
        if self._models:
            last = next(reversed(self._models.values()))
            earlier = self._models.get(near.key, last) if near else last
            return earlier.refit(design.q, progress=progress)
        # The editor explains this in place. `catch_warnings` would act on every thread.
        warnings.filterwarnings(
            "ignore", category=IdentificationWarning, module=re.escape(__name__)
        )
        model = QMatrixModel(design.q, self._material.item_model)
        return model.fit(self._material.prepared, progress=progress)


def comparison_fields(comparison: Comparison | None) -> dict[str, Any] | None:
    return vars(comparison) if comparison else None
