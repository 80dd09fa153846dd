"""The recommended length, and the reason for it.

Among many noisy figures some look good by luck, and the shortest such form is the luckiest. So the
form is shortened one step at a time, until the first figure that is in doubt.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from sirt_core.arrays import Floats, Mask
from sirt_core.moments import Z_95
from sirt_core.prediction.short_forms.aims import Aims
from sirt_core.words import counted, listed

# A loss is trusted if its one-sided 95% bound is within this many times what is accepted. With no
# leeway at all, even thousands of people would have to keep items that add next to nothing.
Z_ONE_SIDED, LEEWAY = 1.644854, 1.5
# A scale whose long form barely reaches `min_alpha`, or does not, may lose this much alpha.
ALPHA_SLACK = 0.05


def by_outcome(curve: pd.DataFrame, full: "pd.Series[float]", max_loss: float) -> tuple[int, str]:
    loss, longest = curve["loss"] - 1e-12, int(curve.index[-1])
    in_doubt = ~_within(loss.to_numpy(), curve["loss_high"].to_numpy() - 1e-12, max_loss)
    supported = _from_which_on(pd.Series(in_doubt, curve.index))
    limit = f"lose at most {max_loss:g} of AUC"
    if full["auc_low"] <= 0.5:
        reason = "even the full form cannot be told from chance (0.5)"
        return longest, f"These data cannot support shortening: {reason}."
    if supported.empty:
        return longest, f"No allowed form can be trusted to {limit}, so the longest is recommended."
    length, likely = int(supported[0]), int(curve.index[loss <= max_loss][0])
    verdict = f"The shortest form that can be trusted to {limit} has {counted(length, 'item')}."
    if length == longest > curve.index[0]:
        verdict = (
            f"These data cannot support shortening: no shorter form can be trusted to {limit}."
        )
    if likely < length:
        verdict += f" A form of {likely} may be enough, but there are too few people to tell."
    return length, verdict


def by_scales(sound: pd.DataFrame, aims: Aims) -> tuple[int, str]:
    """`sound` says, for lengths by scales, where a scale `is_sound`."""
    supported, longest = _from_which_on(~sound.all(axis=1)), int(sound.index[-1])
    several = sound.shape[1] > 1
    wish = (
        f"{'every' if several else 'the'} scale can be trusted to correlate at "
        f"{aims.min_agreement:g} with its long form and to keep an alpha of {aims.min_alpha:g} "
        f"(or one within {ALPHA_SLACK:g} of its long form's)"
    )
    length = longest if supported.empty else int(supported[0])
    if supported.empty:
        verdict = f"There is no allowed form in which {wish}, so the longest is recommended."
    elif length == longest > sound.index[0]:
        verdict = f"These data cannot support shortening: there is no shorter form in which {wish}."
    else:
        verdict = f"The shortest form in which {wish} has {counted(length, 'item')}."
    failing = sound[~sound.all(axis=1)]
    if several and len(failing):
        lacking = listed(failing.columns[~failing.iloc[-1]])
        verdict += f" With {failing.index[-1]}, that is not so for {lacking}."
    return length, verdict


def is_sound(short: Mapping[str, Floats], long_alpha: Floats, is_whole: Mask, aims: Aims) -> Mask:
    """(scales,): whether each can be trusted to reach `min_alpha` and `min_agreement`."""
    least = np.fmin(aims.min_alpha, long_alpha - ALPHA_SLACK)
    reliable = _within(1 - short["alpha"], 1 - short["alpha_low"], 1 - least) | (not aims.min_alpha)
    agrees = _within(1 - short["r"], 1 - short["r_low"], 1 - aims.min_agreement)
    return np.asarray(is_whole | (reliable & agrees))


def _within(loss: Floats, loss_high: Floats, accepted: Floats | float) -> Mask:
    bound = loss + (loss_high - loss) * Z_ONE_SIDED / Z_95
    return np.asarray((loss <= accepted) & (bound <= LEEWAY * accepted))


def _from_which_on(in_doubt: "pd.Series[bool]") -> pd.Index:
    return in_doubt.index[~in_doubt[::-1].cummax()[::-1]]
