"""Text to token ids, with the character offsets by which answers are cut from the text."""

import pickle
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import tokenizers
import transformers

from legal_nlp.errors import UserError
from legal_nlp.text.windows import Tokens

_TEXTS_AT_ONCE = 256  # the library's encodings are several times the size of the arrays that are kept


class TokenizerSnapshot(NamedTuple):
    """A tokenizer as it was at one time. It lives only in memory."""

    size: int
    pickled: bytes

    def restore(self) -> "Tokenizer":
        return pickle.loads(self.pickled)


def _has_vocabulary(pretrained: Any) -> bool:
    """Return false for the tokenizer that transformers makes up if it finds no file, which knows only [UNK]."""
    return len(pretrained) > len(set(pretrained.all_special_ids))


class Tokenizer:
    """Wraps a fast `transformers` tokenizer, which it keeps as `pretrained`. Tokens may be added to that."""

    def __init__(self, pretrained: Any) -> None:
        if not pretrained.is_fast or None in (pretrained.cls_token_id, pretrained.sep_token_id):
            raise UserError(
                f"{type(pretrained).__name__} lacks character offsets, a [CLS] or a [SEP] token. "
                "Choose a BERT-like encoder that has a tokenizer.json."
            )
        self.pretrained = pretrained
        self.cls_id: int = pretrained.cls_token_id
        self.sep_id: int = pretrained.sep_token_id
        self.separator_ids = [self.sep_id]  # between a question and its passage. An Encoder sets its own
        self.unknown_id: int = pretrained.unk_token_id
        self.pad_id: int = pretrained.pad_token_id or 0

    @classmethod
    def load(cls, name: str | Path, **options: Any) -> "Tokenizer":
        """Load from a folder or the hub. `options` go to `from_pretrained`."""
        try:
            pretrained = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False, **options)
            if _has_vocabulary(pretrained):
                return cls(pretrained)
            problem = "its tokenizer's vocabulary (tokenizer.json or vocab.txt) is missing."
        except ValueError as error:
            problem = f"its tokenizer cannot be read: {str(error).splitlines()[0]}"
        # Chinese ALBERTs and RoBERTas are published with a BERT's vocab.txt, and not the file of their own kind.
        where = {key: options[key] for key in options.keys() & {"revision", "local_files_only"}}
        try:
            transformers.utils.cached_file(name, "vocab.txt", **where)
        except OSError as error:
            raise OSError(problem) from error
        options.pop("config", None)
        return cls(transformers.BertTokenizer.from_pretrained(name, **options))

    @classmethod
    def from_characters(cls, texts: Iterable[str]) -> "Tokenizer":
        """Make a BERT tokenizer with one token for each character of `texts`."""
        characters = sorted({c for text in texts for c in text.lower() if not c.isspace()})
        inside_words = [f"##{c}" for c in characters if c.isascii() and c.isalnum()]
        tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters, *inside_words]
        return cls(transformers.BertTokenizer(vocab={token: i for i, token in enumerate(tokens)}))

    @property
    def splits_in_python(self) -> bool:
        """Whether it splits words by Python code, as RoFormer's does with jieba. No tokenizer.json can hold that."""
        return type(self.pretrained.backend_tokenizer.pre_tokenizer) is tokenizers.pre_tokenizers.PreTokenizer

    def __getstate__(self) -> dict[str, Any]:
        backend = self.pretrained.backend_tokenizer
        if not self.splits_in_python:
            return vars(self) | {"pretrained": pickle.dumps(self.pretrained)}
        # RoFormer's tokenizer cannot be pickled with its splitter, and makes a new one when it is unpickled.
        splitter, backend.pre_tokenizer = backend.pre_tokenizer, tokenizers.pre_tokenizers.BertPreTokenizer()
        try:
            return vars(self) | {"pretrained": pickle.dumps(self.pretrained)}
        finally:
            backend.pre_tokenizer = splitter

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, pretrained=pickle.loads(state["pretrained"]))

    def snapshot(self) -> TokenizerSnapshot:
        return TokenizerSnapshot(len(self), pickle.dumps(self))

    def _backend(self) -> Any:
        """Return the `tokenizers` object, set to keep whole texts. Calling `pretrained` changes those settings."""
        backend = self.pretrained.backend_tokenizer
        if backend.truncation or backend.padding or not backend.encode_special_tokens:
            backend.no_truncation()
            backend.no_padding()
            backend.encode_special_tokens = True  # "[SEP]" in a user's text is text
        return backend

    def published_separator_ids(self) -> list[int]:
        """Return what the tokenizer itself puts between two texts: one separator for BERT, and two for XLM-R."""
        pair = self._backend().encode("1", "1")
        first, *_, last = (index for index, special in enumerate(pair.special_tokens_mask) if not special)
        return [pair.ids[index] for index in range(first, last) if pair.special_tokens_mask[index]] or [self.sep_id]

    def __len__(self) -> int:
        return len(self.pretrained)

    def __call__(self, texts: Sequence[str]) -> list[Tokens]:
        """Return each text's token ids and offsets, with no special tokens. Equal texts are tokenised once."""
        backend, distinct = self._backend(), list(dict.fromkeys(texts))
        tokens = {}
        for first in range(0, len(distinct), _TEXTS_AT_ONCE):
            part = distinct[first : first + _TEXTS_AT_ONCE]
            for text, encoding in zip(part, backend.encode_batch(part, add_special_tokens=False), strict=True):
                starts, ends = np.array(encoding.offsets, dtype=np.int64).reshape(-1, 2).T.copy()
                tokens[text] = Tokens(np.array(encoding.ids, dtype=np.int64), starts, ends)
        return [tokens[text] for text in texts]

    def join(self, ids: Sequence[int]) -> str:
        """Turn generated tokens into Chinese text, with no spaces."""
        tokens = self.pretrained.convert_ids_to_tokens(list(ids))
        return "".join(token.removeprefix("##").lstrip("▁") for token in tokens)

    def non_text_ids(self) -> list[int]:
        """Return the ids of the tokens that stand for no text, such as [UNK] and [unused1]."""
        return [i for token, i in self.pretrained.get_vocab().items() if re.fullmatch(r"\[\w+\]|<\w+>", token)]

    def save(self, folder: Path) -> None:
        self.pretrained.save_pretrained(folder)

    def save_alone(self, file: Path) -> None:
        """Write one file for the `tokenizers` library, which needs no transformers."""
        self._backend().save(str(file))
