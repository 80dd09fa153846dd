"""The log-likelihood of answers at each person's draws, one answer at a time."""

import numpy as np
from scipy.special import log_expit
from scipy.stats import norm


def by_definition(items, values, draws):
    logs = np.zeros(draws.shape[:2])
    for person, item in np.argwhere(~np.isnan(values)):
        shift, value = draws[person] @ items.loadings[item], values[person, item]
        if items.is_normal[item]:
            spread = np.sqrt(items.residual_variances[item])
            logs[person] += norm.logpdf(value, shift + items.intercepts[item, 0], spread)
        else:
            bounds = np.r_[np.inf, items.intercepts[item], -np.inf][int(value) :][:2, None] + shift
            # The difference of two chances, taken in the tail where they are small.
            tails = log_expit(np.where(bounds[1] > 0, -bounds[::-1], bounds))
            logs[person] += tails[0] + np.log(-np.expm1(tails[1] - tails[0]))
    return logs
