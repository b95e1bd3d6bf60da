"""Ctrl-C, SIGTERM and Slurm's warning: ending a command, and putting that off until a fit is saved."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

from legal_nlp.errors import Stopped

ENDING = (signal.SIGINT, signal.SIGTERM)
REQUEUE = [getattr(signal, name) for name in ("SIGUSR2",) if hasattr(signal, name)]  # submitit handles it


def _stop(number: int, frame: Any = None) -> NoReturn:
    raise Stopped(number)


def _handlers() -> dict[int, Any]:
    """Return the current handlers by signal. Only the main thread may change them, so another gets none."""
    if threading.current_thread() is not threading.main_thread():
        return {}
    numbers = [*ENDING, *(number for number in REQUEUE if callable(signal.getsignal(number)))]
    return {number: signal.getsignal(number) for number in numbers}


def _install(handlers: dict[int, Any]) -> None:
    for number, handler in handlers.items():
        if handler is not None:  # one that was not set from Python
            signal.signal(number, handler)


@contextmanager
def stopping() -> Iterator[None]:
    """Within the block, make Ctrl-C and SIGTERM raise Stopped, so that files and wandb runs are closed."""
    before = _handlers()
    _install({number: _stop for number in ENDING if before.get(number, signal.SIG_IGN) != signal.SIG_IGN})
    try:
        yield
    finally:
        _install(before)


class Deferred:
    """Holds signals back, and later delivers them to the handlers that it replaced. A second Ctrl-C does not wait."""

    def __init__(self) -> None:
        self._before = _handlers()
        self.pending: list[int] = []

    def _note(self, number: int, frame: Any) -> None:
        if number == signal.SIGINT and number in self.pending:
            _stop(number)
        self.pending.append(number)

    def start(self) -> None:
        _install({n: handler if handler == signal.SIG_IGN else self._note for n, handler in self._before.items()})

    def deliver(self) -> None:
        while self.pending:
            number = self.pending.pop(0)
            handler = self._before[number]
            if not callable(handler) or handler is signal.default_int_handler:
                _stop(number)
            handler(number, None)

    def end(self) -> None:
        _install(self._before)
