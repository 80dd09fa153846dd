"""The `particles` package's bootstrap filter on the model in a file. tracking.py starts this."""

import sys
from time import perf_counter

import numpy as np
import particles
from particles import collectors, distributions, state_space_models

given = dict(np.load(sys.argv[1]))


class Answers(distributions.ProbDist):
    """All items in one array operation, which is quicker than the package's `IndepProd`."""

    def __init__(self, skills):
        self.shifts = skills @ given["loadings"].T + given["intercepts"][:, 0]

    def logpdf(self, answers):
        if given["normal"]:
            return -((answers - self.shifts) ** 2).sum(axis=1) / 2
        return self.shifts @ answers - np.log1p(np.exp(self.shifts)).sum(axis=1)


class Model(state_space_models.StateSpaceModel):
    def PX0(self):
        return distributions.MvNormal(cov=np.eye(len(given["drift"])))

    def PX(self, wave, earlier):
        center = earlier @ given["transition"].T + given["drift"]
        return distributions.MvNormal(loc=center, cov=given["innovation"])

    def PY(self, wave, earlier, skills):
        return Answers(skills)


def track(answers):
    model = state_space_models.Bootstrap(ssm=Model(), data=list(answers))
    run = particles.SMC(fk=model, N=int(given["particles"]), collect=[collectors.Moments()])
    run.run()
    return [moments["mean"] for moments in run.summaries.moments]


np.random.seed(0)  # noqa: NPY002 (the package draws from the global state)
track(given["answers"][0])  # Numba compiles on the first call.
start = perf_counter()
means = np.concatenate([track(answers) for answers in given["answers"]])
np.savez(sys.argv[1], means=means, seconds=(perf_counter() - start) / len(given["answers"]))
