"""Progress with the time remaining, on standard error: a bar in a terminal, a line now and then in a log."""

import logging
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Any

from rich import progress
from rich.console import Console

log = logging.getLogger(__name__)

LOG_EVERY_SECONDS = 30


class Progress:
    """A context manager that shows how much of `total` is done. Call `advance` as the work goes on."""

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
                handler
                for handler in handlers
                if isinstance(handler, logging.StreamHandler) and handler.stream is sys.stderr
            ]
            self._bar.start()
            self._redirect_logs()
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.live.stop()
        self._redirect_logs()

    def _redirect_logs(self) -> None:
        """Point the log at the current standard error, for which rich stands in while the bar shows."""
        for handler in self._logs:
            handler.setStream(sys.stderr)

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Take the bar off the terminal while results are printed there."""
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


def discard_standard_output() -> None:
    """Send whatever is still printed nowhere, once the reader of a pipe, such as `head`, has gone."""
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), sys.stdout.fileno())
