"""Standard errors from nothing but the values of a log-likelihood."""

from itertools import combinations

import numpy as np


def numerical_errors(by_person, at, weights, steps=1e-3, log_prior=lambda x: 0, sandwich=False):
    """From the Hessian of `weights @ by_person(x) + log_prior(x)`, by central differences."""
    steps = np.broadcast_to(steps, len(at))
    moves = np.diag(steps)

    def bend(move):
        return sum(weights @ by_person(x) + log_prior(x) for x in (at + move, at - move))

    middle = bend(0)
    alone = np.array([bend(move) for move in moves]) - middle
    hessian = np.diag(alone)
    for i, j in combinations(range(len(at)), 2):
        both = bend(moves[i] + moves[j]) - middle
        hessian[i, j] = hessian[j, i] = (both - alone[i] - alone[j]) / 2
    covariance = np.linalg.inv(-hessian / np.outer(steps, steps))
    if sandwich:
        changes = np.array([by_person(at + move) - by_person(at - move) for move in moves])
        half = covariance @ (changes * weights / (2 * steps[:, None]))
        covariance = half @ half.T
    return np.sqrt(np.where(covariance.diagonal() > 0, covariance.diagonal(), np.nan))
