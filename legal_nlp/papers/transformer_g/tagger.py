"""Section 2.1.1: finding the nouns and verbs that become nodes."""

import importlib.metadata
import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

import msgspec
import rjieba

from legal_nlp.errors import UnavailableError, UserError
from legal_nlp.files import is_json, json_sha256, made_once, sha256
from legal_nlp.progress import Progress

Words = list[tuple[int, int]]  # where they start and end in their text
Tagged = Iterable[tuple[str, str]]  # words with their tags

_TEXTS_AT_ONCE = 512


def _locate(word: str, text: str, position: int) -> tuple[int, int]:
    """Return the word's next start and end in the text. HanLP drops white space, even from the middle of a word."""
    if text.startswith(word, position):
        return position, position + len(word)
    match = re.compile(r"\s*".join(map(re.escape, "".join(word.split())))).search(text, position)
    if match is None:
        raise UserError(f"The tagger gave the word {word!r}, which {text!r} lacks. Choose a model that keeps text.")
    return match.span()


def nouns_and_verbs(text: str, tagged: Tagged) -> Words:
    """Return the offsets of the words tagged n… or v…, as both jieba and HanLP (CTB, PKU and 863) tag them."""
    words, position = [], 0
    for word, tag in tagged:
        start, position = _locate(word, text, position)
        if tag.lower().startswith(("n", "v")):
            words.append((start, position))
    return words


def _require_hanlp() -> None:
    if find_spec("hanlp") is None:
        raise UnavailableError("HanLP is not installed. Run `pip install hanlp`, or train with tagger.name=rjieba.")


def _hanlp_component(name: str, gpu: int | None) -> Any:
    _require_hanlp()
    import hanlp

    folder = Path(name).expanduser()
    if name not in hanlp.pretrained.ALL and not folder.is_dir():
        raise UnavailableError(f"{name} is neither a folder nor a name in hanlp.pretrained. Check tagger.models.")
    try:
        return hanlp.load(str(folder) if folder.is_dir() else name, devices=[-1 if gpu is None else gpu], verbose=False)
    except (Exception, SystemExit) as error:  # HanLP's own report of a failure fails too, or exits
        cause: BaseException = error
        while cause.__context__:
            cause = cause.__context__
        raise UnavailableError(
            f"HanLP could not load {name}: {cause}\nCheck the network, or download the model elsewhere and give "
            "its folder in tagger.models. tagger.name=rjieba needs no download."
        ) from error


@lru_cache(maxsize=1)
def _hanlp(models: tuple[str, ...], gpu: int | None) -> Callable[[list[str]], Iterable[Tagged]]:
    import torch  # a finished table does without it

    first, *second = (_hanlp_component(name, gpu) for name in models)

    # The words must not depend on the reader's precision.
    @torch.autocast("cpu", enabled=False)
    @torch.autocast("cuda", enabled=False)
    def tag(texts: list[str]) -> Iterable[Tagged]:
        if second:
            words = first(texts)
            tags = second[0](words)
        elif any(task.startswith("pos") for task in getattr(first, "tasks", ())):
            document = first(texts, tasks="pos")
            words, tags = document.get_by_prefix("tok"), document.get_by_prefix("pos")
        else:
            raise UserError(f"{models[0]} does not both tokenise and tag. Give tagger.models=[TOKENIZER,TAGGER].")
        return map(zip, words, tags)

    return tag


@dataclass(frozen=True)
class Tagger:
    """A part-of-speech tagger, as the `tagger` keys of the config choose it."""

    name: Literal["rjieba", "hanlp"] = "rjieba"
    models: Sequence[str] = ()  # HanLP's, by name or folder: a tokenizer and a tagger, or one multi-task model

    def __post_init__(self) -> None:
        if self.name == "hanlp" and len(self.models) not in (1, 2):
            raise UserError("Give tagger.models a HanLP tokenizer and tagger, or one multi-task model.")

    def _folders(self) -> dict[str, Path]:
        paths = {model: Path(model).expanduser() for model in self.models if self.name == "hanlp"}
        return {model: path.resolve() for model, path in paths.items() if path.is_dir()}

    def settings(self) -> dict[str, Any]:
        """Return the arguments as a saved model records them, with folders as absolute paths."""
        folders = self._folders()
        return {"name": self.name, "models": [str(folders.get(m, m)) for m in self.models if self.name == "hanlp"]}

    def describe(self) -> str:
        if self.name == "rjieba":
            return "rjieba"
        return f"HanLP ({', '.join(Path(model).name for model in self.models)})"

    def checksums(self) -> dict[str, str | None]:
        if self.name == "rjieba":
            return {"models": None}
        _require_hanlp()  # in planning, and so before any warm start
        contents = {
            m: " ".join(sha256(f) for f in sorted(p.iterdir()) if f.is_file()) for m, p in self._folders().items()
        }
        return {"models": "; ".join(contents.get(model, model) for model in self.models)}

    def refuse_untrusted(self) -> None:
        """Refuse a folder outside HanLP's home, since HanLP runs the code that a model's folder names."""
        home = Path(os.environ.get("HANLP_HOME") or "~/.hanlp").expanduser().resolve()
        for folder in self._folders().values():
            if not folder.is_relative_to(home):
                raise UserError(
                    f"This model tags with the HanLP folder {folder}, and loading that runs code which it names. "
                    f"If you trust it, set HANLP_HOME={folder.parent}."
                )

    def _tag(self, texts: Sequence[str], gpu: int | None) -> dict[str, Words]:
        tag = _hanlp(tuple(self.models), gpu) if self.name == "hanlp" else lambda part: map(rjieba.tag, part)
        words: dict[str, Words] = {}
        with Progress("Tagging", len(texts)) as progress:
            for first in range(0, len(texts), _TEXTS_AT_ONCE):
                part = list(texts[first : first + _TEXTS_AT_ONCE])
                words |= {text: nouns_and_verbs(text, tagged) for text, tagged in zip(part, tag(part), strict=True)}
                progress.advance(len(part))
        return words

    def __call__(self, texts: Sequence[str], cache: Path | None = None, gpu: int | None = None) -> list[Words]:
        """Return each text's nouns and verbs. HanLP runs on `gpu` or the CPU; by itself it would take any free GPU."""
        distinct = [text for text in dict.fromkeys(texts) if text.strip()]
        if cache is None:
            words = self._tag(distinct, gpu)
        else:
            key = json_sha256([self.name, self.checksums(), importlib.metadata.version(self.name), distinct])
            path = cache / f"words-{key[:16]}.json"
            made_once(path, lambda scratch: scratch.write_bytes(msgspec.json.encode(self._tag(distinct, gpu))), is_json)
            words = msgspec.json.decode(path.read_bytes(), type=dict[str, Words])
        return [words.get(text, []) for text in texts]
