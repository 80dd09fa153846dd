"""Holds BLAS to one thread where more would do harm.

The limit is the whole process's, so the last to leave puts back what the first found.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from pathlib import Path
from threading import RLock
from typing import Any

import scipy.linalg
from threadpoolctl import ThreadpoolController

# From this many answers on, the matrix products are long enough to share out.
MANY_ANSWERS = 500_000

_lock = RLock()
_holders: Counter[str] = Counter()
_found: dict[str, int] = {}


def threads_for(n_answers: int) -> AbstractContextManager[None]:
    """Around a job on so many answers, which are people times items.

    Threads wait for each other in every product, so on a busy computer, such as a class's server,
    they made the fit of 500 people ten times as slow.
    """
    return one_thread() if n_answers < MANY_ANSWERS else one_pool()


def one_thread() -> AbstractContextManager[None]:
    """For parallel workers, which have a core each."""
    return _held(_pools())


@contextmanager
def one_pool() -> Iterator[None]:
    """For work that alternates between NumPy and SciPy, each of whose wheels brings its own BLAS.

    The idle pool's threads spin and starve the other's: `evaluate` at 430 items took three times as
    long. SciPy gives way, so that NumPy's large products keep their threads.
    """
    with _held(_scipy_pools()):
        yield


@contextmanager
def _held(pools: Sequence[Any]) -> Iterator[None]:
    with _lock:
        for pool in pools:
            _found.setdefault(pool.filepath, pool.num_threads)
            _holders[pool.filepath] += 1
        _set(dict.fromkeys(pools, 1))
    try:
        yield
    finally:
        with _lock:
            _holders.subtract(pool.filepath for pool in pools)
            _set({pool: _found.pop(pool.filepath) for pool in pools if not _holders[pool.filepath]})


def _set(counts: Mapping[Any, int]) -> None:
    changes = {pool: count for pool, count in counts.items() if pool.num_threads != count}
    for pool, count in changes.items():
        pool.set_num_threads(count)
    if changes:
        # threadpoolctl leaves a pool to the thread that set it, until a limit of that thread ends.
        # An empty one lets widgets' background threads have their turn.
        with _controller().limit():
            pass


@cache
def _controller() -> Any:
    return ThreadpoolController().select(user_api="blas")


def _pools() -> list[Any]:
    return list(_controller().lib_controllers)


@cache
def _scipy_pools() -> list[Any]:
    """Those in the folders scipy or scipy.libs. Both wheels give their BLAS the same prefix."""
    package = str(Path(scipy.linalg.__file__).resolve().parents[1])
    return [pool for pool in _pools() if pool.filepath.startswith(package)]
