"""`baseline=llm`: a language model on an OpenAI-compatible server, with zero or a few training examples."""

import random
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from legal_nlp.bounds import Count, Natural, NonNegative, Positive, Seed
from legal_nlp.data.task import Corpus
from legal_nlp.errors import UserError
from legal_nlp.files import runs_folder
from legal_nlp.metrics import audit
from legal_nlp.systems.formats import Query, fill
from legal_nlp.systems.replies import Reply, TextModel
from legal_nlp.systems.server import Choice, Completion, Message, Request, Server, Usage

EXAMPLE_POOL = 5000  # the first training records, from which examples are drawn
_SET_ELSEWHERE = ("model", "messages", "stream", "n")


def _reply(name: str, completion: Completion | None, problems: tuple[str, ...]) -> Reply:
    """Return a completion as a reply. One that is cut off, empty or refused has no text, and so scores nothing."""
    if completion is None:
        return Reply(name, None, (*problems, audit.REJECTED))
    choice, usage = next(iter(completion.choices), Choice()), completion.usage or Usage()
    counts = {"prompt": usage.prompt_tokens, "completion": usage.completion_tokens}
    tokens = {kind: count for kind, count in counts.items() if count is not None}
    message = choice.message or Message()
    text = (message.content or "").rpartition("</think>")[2].strip()  # some servers leave the reasoning in
    if message.refusal or choice.finish_reason in ("content_filter", "sensitive"):
        return Reply(name, None, (*problems, audit.REFUSED), tokens)
    if choice.finish_reason == "length" or text.startswith("<think>"):
        return Reply(name, None, (*problems, audit.CUT_OFF), tokens)
    return Reply(name, text, problems, tokens) if text else Reply(name, None, (*problems, audit.EMPTY), tokens)


class Llm(TextModel):
    """Asks a chat model once for each question or summary. The key is read from `OPENAI_API_KEY`, and never stored.

    Args:
        paper: the paper whose task it is given.
        base_url: the server's address.
        name: the model's name on that server.
        prompt: the user's message, with `{text}` and `{question}` in it.
        system: a system message, if any.
        shots: how many training examples precede the prompt, as earlier turns of the chat. Each seed draws its own.
        temperature: for sampling. None leaves it to the server.
        max_tokens: of a reply. None leaves it to the server.
        max_characters: of a text, beyond which only the part nearest to the question is sent. None sends it whole.
        request: further fields of the request's body. One that is None is left out, as `seed` may have to be.
        concurrency: how many requests run side by side.
        requests_per_minute: the most that are started, if there is a limit.
        timeout: in seconds, of one request.
        retries: of a request that fails, or meets a rate limit.
        drawn_seed: the run's seed, which `use_seed` sets.
        examples: pairs of a prompt and its reply, to which `use_seed` adds.
    """

    neutral_keys = ("concurrency", "requests_per_minute", "timeout", "retries")

    def __init__(
        self,
        paper: str,
        base_url: str,
        name: str,
        prompt: str,
        system: str | None = None,
        shots: Natural = 0,
        temperature: NonNegative | None = 0.7,
        max_tokens: Count | None = 1024,
        max_characters: Count | None = None,
        request: dict[str, Any] | None = None,
        concurrency: Count = 8,
        requests_per_minute: Positive | None = None,
        timeout: Positive = 300.0,
        retries: Natural = 6,
        drawn_seed: Seed = 0,
        examples: Sequence[tuple[str, str]] = (),
    ) -> None:
        super().__init__()
        self.use_format(paper, prompt)
        self.server = Server(base_url, concurrency, requests_per_minute, timeout, retries)
        self.name, self.prompt, self.system, self.shots = name, prompt, system, shots
        self.max_characters, self.seed, self.examples = max_characters, drawn_seed, list(examples)
        self.fields = {"temperature": temperature, "max_tokens": max_tokens, **(request or {})}
        for key in self.fields.keys() & _SET_ELSEWHERE:
            raise UserError(f"model.request.{key} cannot be given, since each query is one request for one reply.")

    def _fitted(self, query: Query) -> Query:
        return query.shortened(self.max_characters) if self.max_characters else query

    def use_seed(self, seed: int, corpus: Corpus) -> None:
        """Take the run's seed, and draw its examples from the training split. Both are saved with the model."""
        records = islice(corpus.split("train"), EXAMPLE_POOL) if self.shots else ()
        labelled = [query for query in self.queries(records) if query.target]
        random.Random(seed).shuffle(labelled)
        usable = (query for query in map(self._fitted, labelled) if query.quotation in query.text)
        drawn = [(fill(self.prompt, query), query.target or "") for query in islice(usable, self.shots)]
        if len(drawn) < self.shots:
            raise UserError(f"model.shots={self.shots}, but the training split gives {len(drawn)} examples.")
        self.seed, self.examples = seed, [*self.examples, *drawn]
        self.arguments |= {"drawn_seed": seed, "examples": self.examples}

    def remote_host(self) -> str | None:
        return None if self.server.is_local else self.server.host

    def _request(self, query: Query) -> Request:
        turns = [("system", self.system)] if self.system else []
        for prompt, reply in self.examples:
            turns += [("user", prompt), ("assistant", reply)]
        turns.append(("user", fill(self.prompt, query)))
        fields = {key: value for key, value in ({"seed": self.seed} | self.fields).items() if value is not None}
        return {"model": self.name, "messages": [{"role": role, "content": text} for role, text in turns], **fields}

    def replies(self, queries: Sequence[Query], cache: Path | None = None) -> list[Reply]:
        sent = list(map(self._fitted, queries))
        completions = self.server.complete(list(map(self._request, sent)), self.seed, cache)
        return [
            _reply(query.id, completion, () if query == fitted else (audit.SHORTENED,))
            for query, fitted, completion in zip(queries, sent, completions, strict=True)
        ]

    def outputs(self, records: Sequence[Any]) -> list[Reply]:
        return self.replies(self.queries(records), (self.cache or runs_folder() / "cache") / "replies")
