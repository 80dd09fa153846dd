"""One stopwatch for all benchmarks."""

from statistics import median
from time import perf_counter


def timed(work, budget=0.5, long=3.0):
    """The median seconds of warm runs that fill `budget`, and the result.

    A first run of more than `long` seconds counts as it is: warming up is then a small share.
    """
    times = []
    while len(times) < 2 or sum(times[1:]) < budget:
        start = perf_counter()
        result = work()
        times.append(perf_counter() - start)
        if times[0] > long:
            return times[0], result
    return median(times[1:]), result
