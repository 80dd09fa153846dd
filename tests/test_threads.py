import os
import subprocess
import sys

import numpy as np
from threadpoolctl import threadpool_info, threadpool_limits

import sirt_widgets as sw
from sirt_core.threads import one_thread

AFTER_THE_MAIN_THREAD = """
from concurrent.futures import ThreadPoolExecutor
from threadpoolctl import threadpool_info
from sirt_core.threads import one_pool, one_thread

def counts(limit):
    with limit():
        return [pool["num_threads"] for pool in threadpool_info()]

before = [pool["num_threads"] for pool in threadpool_info()]
assert max(counts(one_pool)) == max(before) and counts(one_pool).count(2) <= 1
assert set(ThreadPoolExecutor().submit(counts, one_thread).result()) == {1}
assert [pool["num_threads"] for pool in threadpool_info()] == before
"""


def counts():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_a_background_thread_can_limit_after_the_main_one_has():
    environment = os.environ | {"OMP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "2"}
    done = subprocess.run([sys.executable, "-c", AFTER_THE_MAIN_THREAD], env=environment)
    assert done.returncode == 0


def test_overlapping_limits_give_the_threads_back():
    with threadpool_limits(2):
        before, first, second = counts(), one_thread(), one_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert counts() == {1}
        second.__exit__(None, None, None)
        assert counts() == before


def test_a_fit_of_ordinary_size_runs_on_one_thread_and_gives_the_others_back(monkeypatch):
    seen, solve = set(), np.linalg.solve
    monkeypatch.setattr(np.linalg, "solve", lambda *given: seen.update(counts()) or solve(*given))
    with threadpool_limits(2):
        before = counts()
        sw.IRT().fit(sw.datasets.load("lsat7"))
        assert seen == {1} and counts() == before
