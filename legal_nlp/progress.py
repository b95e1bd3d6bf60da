"""Progress with the time remaining, on standard error: a bar in a terminal, a line now and then in a log."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from rich import progress
from rich.console import Console

log = logging.getLogger(__name__)

LOG_EVERY_SECONDS = 30


class Progress:
    def __init__(self, description: str, total: int | None, done: int = 0) -> None:
        self.description, self.total, self.done = description, total, done
        self._done_at_start = done
        self._started = self._logged = time.monotonic()
        self._logs: list[logging.StreamHandler[Any]] = []
        console = Console(stderr=True, soft_wrap=True)
        self._bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeRemainingColumn(),
            console=console,
            transient=True,
            redirect_stdout=False,
            refresh_per_second=2,
            disable=not console.is_terminal,
        )
        self._task = self._bar.add_task(description, total=total, completed=done)

    def __enter__(self) -> "Progress":
        if not self._bar.disable:
            handlers = logging.getLogger().handlers
            self._logs = [
                each for each in handlers if isinstance(each, logging.StreamHandler) and each.stream is sys.stderr
            ]
            self._bar.start()
            self._aim_logs()
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.live.stop()
        self._aim_logs()

    def _aim_logs(self) -> None:
        """While the bar shows, rich stands in for standard error, and prints what it is given above the bar."""
        for handler in self._logs:
            handler.setStream(sys.stderr)

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Takes the bar off the terminal while results are printed there."""
        if self._bar.disable:
            yield
            return
        self._bar.live.stop()
        try:
            yield
        finally:
            self._bar.live.start(refresh=True)

    def advance(self, amount: int = 1) -> None:
        self.done += amount
        self._bar.advance(self._task, amount)
        now = time.monotonic()
        if self._bar.disable and now - self._logged >= LOG_EVERY_SECONDS and self.total and self.done < self.total:
            self._logged = now
            left = (now - self._started) * (self.total - self.done) / (self.done - self._done_at_start)
            share = self.done / self.total
            log.info("%s: %.0f%%, %s left", self.description, 100 * share, timedelta(seconds=round(left)))
