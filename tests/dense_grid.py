"""The likelihood written out naively on a dense grid, sharing no code with the engine."""

import numpy as np
from scipy.special import expit, logsumexp

NODES = np.linspace(-8, 8, 401)
LOG_WEIGHTS = -0.5 * NODES**2 - logsumexp(-0.5 * NODES**2)


def answer_chances(slope, intercepts, guessing, trait, shift=0.0):
    """(answers, points) for one item."""
    intercepts = np.asarray(intercepts)[np.isfinite(intercepts)]
    at_least = guessing + (1 - guessing) * expit(slope * trait + intercepts[:, None] + shift)
    return -np.diff(at_least, axis=0, prepend=1, append=0)


def log_joint(answers, slopes, intercepts, guessing, trait=NODES, shifts=None):
    """(people, nodes): ln p(answers, node). An answer is its place on the scale, or -1."""
    tables = []
    for item, slope in enumerate(slopes):
        shift = 0.0 if shifts is None else shifts[item]
        chances = answer_chances(slope, intercepts[item], guessing[item], trait, shift)
        tables.append(np.log(np.maximum(chances, 1e-300)))
    given = np.hstack([answers[:, [j]] == np.arange(len(t)) for j, t in enumerate(tables)])
    return given @ np.vstack(tables) + LOG_WEIGHTS


def class_log_joint(answers, items, separation, outcome):
    shifts = items.slopes[:, 1] * (outcome - 0.5) if items.slopes.shape[1] > 1 else None
    trait = NODES + separation * outcome
    return log_joint(answers, items.slopes[:, 0], items.intercepts, items.guessing, trait, shifts)


def by_person(answers, items, separation=0.0, classes=None):
    """(people,): ln p(answers | class)."""
    classes = np.zeros(len(answers), int) if classes is None else classes
    result = np.empty(len(answers))
    for outcome in np.unique(classes):
        rows = classes == outcome
        result[rows] = logsumexp(class_log_joint(answers[rows], items, separation, outcome), axis=1)
    return result


def model_log_likelihood(model, survey):
    classes = survey.classes if len(model.class_shares_) == 2 else None
    answers = model.encode(survey)[0]
    return survey.case_weights @ by_person(answers, model.items_, model.separation_, classes)
