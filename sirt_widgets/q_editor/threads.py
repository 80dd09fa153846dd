"""Holds BLAS to one thread, for work too small to gain from more."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

from sirt_widgets.kit.background import STATE_LOCK

_pools = cache(ThreadpoolController)
_limit = ExitStack()
_holders = 0


@contextmanager
def one_thread() -> Iterator[None]:
    """The limit is the whole process's, so the last to leave puts back what the first found."""
    global _holders
    # A lock of its own could deadlock with this one, which a widget takes when it is collected.
    with STATE_LOCK:
        if not _holders:
            _limit.enter_context(_pools().limit(limits=1, user_api="blas"))
        _holders += 1
    try:
        yield
    finally:
        with STATE_LOCK:
            _holders -= 1
            if not _holders:
                _limit.close()
