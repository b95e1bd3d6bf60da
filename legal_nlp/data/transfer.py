"""Download one file over HTTP, with retries that resume where the last attempt stopped."""

import logging
import time
from http import HTTPStatus
from pathlib import Path

import requests
from tqdm import tqdm

log = logging.getLogger(__name__)

ATTEMPTS = 4  # in a row that get no further than an earlier one
FIRST_WAIT, MAX_WAIT = 1.0, 60.0  # seconds
_TIMEOUTS = (15, 60)  # seconds to connect, and to wait for more bytes
_TEMPORARY_STATUSES = {408, 425, 429, 500, 502, 503, 504}
_BROKEN_CONNECTION = (requests.ConnectionError, requests.Timeout, requests.exceptions.ChunkedEncodingError)


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _request_rest(url: str, path: Path) -> None:
    start = _size(path)
    headers = {"Accept-Encoding": "identity"}  # or a range would count compressed bytes
    if start:
        headers["Range"] = f"bytes={start}-"
    with requests.get(url, headers=headers, stream=True, timeout=_TIMEOUTS) as response:
        if start and response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return  # the file is all there
        response.raise_for_status()
        if response.status_code != HTTPStatus.PARTIAL_CONTENT:
            start = 0  # the server sends the whole file
        length = response.headers.get("Content-Length", "")
        total = start + int(length) if length.isdecimal() else None
        with (
            path.open("ab" if start else "wb") as file,
            tqdm(total=total, initial=start, unit="B", unit_scale=True) as bar,
        ):
            for chunk in response.iter_content(2**16):
                bar.update(file.write(chunk))


def _seconds_to_wait(error: requests.RequestException, failures: int) -> float | None:
    """Return how long to wait before another attempt, or None if it would fail in the same way."""
    backoff = FIRST_WAIT * 2 ** (failures - 1)
    if isinstance(error, _BROKEN_CONNECTION):
        return backoff
    if error.response is None or error.response.status_code not in _TEMPORARY_STATUSES:
        return None
    retry_after = error.response.headers.get("Retry-After", "")
    return min(float(retry_after), MAX_WAIT) if retry_after.isdecimal() else backoff


def download(url: str, path: Path) -> None:
    """Complete the file at `path`, which may hold its first bytes. After an OSError, it keeps those that arrived."""
    failures, furthest = 0, _size(path)
    while True:
        try:
            return _request_rest(url, path)
        except requests.RequestException as error:
            failures = 1 if _size(path) > furthest else failures + 1
            furthest = max(furthest, _size(path))
            wait = _seconds_to_wait(error, failures)
            if wait is None or failures >= ATTEMPTS:
                raise
            cause = "The connection failed" if error.response is None else f"HTTP {error.response.status_code}"
            log.info("%s. Trying again in %.0f s.", cause, wait)
            time.sleep(wait)
