import numpy as np
import pandas as pd
import pytest


def _simulate(people=400, skills=2, each=4, answers=None, seed=0, correlation=0.4):
    """Answers and the true Q. `answers` cuts every item, or each item, into that many."""
    random = np.random.default_rng(seed)
    cells = np.repeat(np.eye(skills, dtype=int), each, axis=0)
    covariance = correlation + (1 - correlation) * np.eye(skills)
    levels = random.multivariate_normal(np.zeros(skills), covariance, people)
    values = 1.5 * levels @ cells.T + random.logistic(size=(people, len(cells)))
    names = [f"i{row}" for row in range(len(cells))]
    table = pd.DataFrame(values, columns=names)
    for name, count in zip(names, np.broadcast_to(answers, len(names)), strict=True):
        if count:
            table[name] = np.digitize(table[name], np.linspace(-3, 3, count + 1)[1:-1])
    return table, pd.DataFrame(cells, index=names, columns=list("abcdefgh")[:skills])


@pytest.fixture(scope="session")
def simulate():
    return _simulate


@pytest.fixture(scope="session")
def largest_derivative():
    """Of a model's log-likelihood, by any free parameter. Two fits can agree, and be no maximum."""

    def largest(model):
        fit = model._fitted.fit
        parameters = fit.solution.parameters
        gradient = fit.likelihood.evaluate(parameters.whitened)[1]
        table = model.estimate_.factors.table(parameters.items)
        return np.abs(table.chain(parameters, gradient)).max()

    return largest
