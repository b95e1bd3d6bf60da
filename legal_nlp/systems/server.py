"""Requests to an OpenAI-compatible server: side by side, at a bounded rate, and each paid for only once."""

import ipaddress
import logging
import os
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from legal_nlp.data.parsing import read_json
from legal_nlp.errors import UnavailableError, UserError, escape_controls, require_extra
from legal_nlp.files import json_sha256, write_json
from legal_nlp.progress import Progress

log = logging.getLogger(__name__)

KEY_VARIABLE = "OPENAI_API_KEY"
REJECTIONS = (400, 413, 422)  # of one request, as for a text that is too long or that a filter stops
MAX_REJECTED_IN_A_ROW = 20  # after which the fault is taken to be the config's or the account's
Request = dict[str, Any]  # the body of a chat completion


class Message(Struct, frozen=True):
    content: str | None = None
    refusal: str | None = None


class Choice(Struct, frozen=True):
    message: Message | None = None
    finish_reason: str | None = None


class Usage(Struct, frozen=True):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class Completion(Struct, frozen=True):
    """The parts of a server's reply that are used, and cached."""

    choices: list[Choice]
    usage: Usage | None = None


def check_address(base_url: str) -> None:
    """Refuse an address that is no URL, or that may hold a key. The error does not repeat it."""
    try:
        parts = urlsplit(base_url)
        is_url = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_url = False
    if not is_url:
        raise UserError("model.base_url is no address. Give one such as http://localhost:8000/v1.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise UserError(
            "model.base_url has a password or a query, and would be stored with the run. "
            f"Give the bare address, and put the key in the environment variable {KEY_VARIABLE}."
        )


@dataclass
class Server:
    """A server, and how hard it may be pressed. The client retries a request, and obeys a `Retry-After` header."""

    base_url: str
    concurrency: int
    requests_per_minute: float | None
    timeout: float
    retries: int
    _next_start: float = field(default=0.0, init=False)
    _lock: threading.Lock = field(default_factory=threading.Lock, init=False)

    def __post_init__(self) -> None:
        check_address(self.base_url)

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).hostname or ""

    @property
    def is_local(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    @cached_property
    def _client(self) -> Any:
        require_extra("llm", "baseline=llm", "openai")
        import openai

        for library in ("httpx", "httpx2"):  # they would log every request
            logging.getLogger(library).setLevel(logging.WARNING)
        key = os.environ.get(KEY_VARIABLE, "").strip() or "none"  # the client needs one, and a local server does not
        if not (key.isascii() and key.isprintable()):
            raise UserError(f"{KEY_VARIABLE} has characters that no key has. Copy it again.")
        log.info("Texts are sent to the server at %s.", self.host)
        return openai.OpenAI(base_url=self.base_url, api_key=key, timeout=self.timeout, max_retries=self.retries)

    def _wait_for_turn(self, stopped: threading.Event) -> None:
        with self._lock:
            start = max(self._next_start, time.monotonic())
            self._next_start = start + (60 / self.requests_per_minute if self.requests_per_minute else 0)
        stopped.wait(max(start - time.monotonic(), 0))

    def _said(self, error: Exception) -> str:
        """Return a server's error in one line, without the key, which some servers quote."""
        key, message = os.environ.get(KEY_VARIABLE, "").strip(), " ".join(str(error).split())
        return escape_controls((message.replace(key, "[the key]") if key else message)[:300])

    def _send(self, request: Request) -> Completion | str:
        """Return the server's reply, or its reason for rejecting this one request."""
        import openai

        fields = {name: value for name, value in request.items() if name not in ("model", "messages")}
        create = self._client.chat.completions.with_raw_response.create
        try:
            response = create(model=request["model"], messages=request["messages"], extra_body=fields)
            return msgspec.json.decode(response.content, type=Completion)
        except openai.APIStatusError as error:
            status = error.status_code
            if status in REJECTIONS:
                return self._said(error)
            if status in (401, 403):  # its message may quote a part of the key
                raise UnavailableError(f"The server refused access (HTTP {status}). Check {KEY_VARIABLE}.") from None
            advice = {
                404: "Check model.name, and model.base_url, which usually ends in /v1.",
                429: "Check your quota, or lower model.requests_per_minute, and run the command again.",
            }.get(status, "Run the command again.")
            raise UserError(f"The server failed: {self._said(error)}\n{advice}") from None
        except openai.APITimeoutError:
            raise UserError(
                "The server did not reply in time. Run the command again, or raise model.timeout."
            ) from None
        except openai.APIConnectionError:
            raise UnavailableError("The server cannot be reached. Check model.base_url, and that it runs.") from None
        except msgspec.DecodeError:
            raise UserError("The server's reply is no chat completion. Check model.base_url.") from None

    def _complete(self, request: Request, file: Path | None, stopped: threading.Event) -> Completion | str | None:
        """Send a request, unless another has failed. A reply is cached at once, even if nobody waits for it."""
        self._wait_for_turn(stopped)
        if stopped.is_set():
            return None
        try:
            reply = self._send(request)
        except UserError:
            stopped.set()
            raise
        if file and isinstance(reply, Completion):
            write_json(file, reply, indent=-1)
        return reply

    def complete(self, requests: Sequence[Request], seed: int, cache: Path | None) -> list[Completion | None]:
        """Return the reply to each request, or None where the server rejected it.

        Replies are kept in the folder `cache`. Each seed has its own, even if the server is not told of the seed.
        """
        keys = [json_sha256([self.base_url.rstrip("/"), seed, request]) for request in requests]
        files = {key: cache / key[:2] / f"{key}.json" for key in keys} if cache else {}
        expected = "a cached reply (the file can be deleted)"
        replies = {key: read_json(file, Completion, expected) for key, file in files.items() if file.exists()}
        pending = {key: request for key, request in zip(keys, requests, strict=True) if key not in replies}
        if replies:
            log.info("%d replies are cached, and %d remain.", len(replies), len(pending))
        if pending:
            self._client  # noqa: B018 (made once, before the threads share it)
        stopped, rejections, in_a_row = threading.Event(), [], 0
        progress = Progress("Asking", len(pending)) if cache else nullcontext()  # a batch of documents has its own
        with ThreadPoolExecutor(self.concurrency) as pool, progress as bar:
            try:
                futures = {key: pool.submit(self._complete, r, files.get(key), stopped) for key, r in pending.items()}
                for key, future in futures.items():
                    reply = future.result()
                    if isinstance(reply, Completion):
                        replies[key], in_a_row = reply, 0
                    elif reply is not None:
                        rejections.append(reply)
                        in_a_row += 1
                    if in_a_row == MAX_REJECTED_IN_A_ROW:
                        break
                    if bar:
                        bar.advance()
            finally:
                stopped.set()
        if in_a_row == MAX_REJECTED_IN_A_ROW or (rejections and not replies):
            raise UserError(
                f"The server rejects these requests: {rejections[-1]}\n"
                "Check model.name, model.max_tokens and model.request. For a long text, give model.max_characters."
            )
        if rejections:
            log.warning("The server rejected %d requests. The first: %s", len(rejections), rejections[0])
        return [replies.get(key) for key in keys]
