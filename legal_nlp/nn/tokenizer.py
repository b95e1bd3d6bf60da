"""Text to token ids, with the character offsets by which answers are cut from the text."""

import copy
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import transformers

from legal_nlp.errors import UserError
from legal_nlp.text.windows import Tokens

_TEXTS_AT_ONCE = 256  # the library's encodings are several times the size of the arrays that are kept


class Tokenizer:
    def __init__(self, pretrained: Any) -> None:
        if not pretrained.is_fast or None in (pretrained.cls_token_id, pretrained.sep_token_id):
            raise UserError(
                f"{type(pretrained).__name__} lacks character offsets, a [CLS] or a [SEP] token. "
                "Choose a BERT-like encoder that has a tokenizer.json."
            )
        self.pretrained = pretrained
        self.cls_id: int = pretrained.cls_token_id
        self.sep_id: int = pretrained.sep_token_id
        self.separator_ids = [self.sep_id]  # a question and its passage. An Encoder sets what it was trained with
        self.unknown_id: int = pretrained.unk_token_id
        self.pad_id: int = pretrained.pad_token_id or 0
        self._backend = copy.deepcopy(pretrained.backend_tokenizer)
        self._backend.no_truncation()
        self._backend.no_padding()
        self._backend.encode_special_tokens = True  # "[SEP]" in a user's text is text

    @classmethod
    def load(cls, name: str | Path, **options: Any) -> "Tokenizer":
        pretrained = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False, **options)
        # Given no vocabulary file, transformers makes up one that reads every text as [UNK].
        if len(pretrained) <= len(pretrained.all_special_ids):
            raise FileNotFoundError("its tokenizer's vocabulary (tokenizer.json or vocab.txt) is missing.")
        return cls(pretrained)

    @classmethod
    def from_characters(cls, texts: Iterable[str]) -> "Tokenizer":
        """A BERT tokenizer with one token for each character of `texts`."""
        characters = sorted({c for text in texts for c in text.lower() if not c.isspace()})
        inside_words = [f"##{c}" for c in characters if c.isascii() and c.isalnum()]
        tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters, *inside_words]
        return cls(transformers.BertTokenizer(vocab={token: i for i, token in enumerate(tokens)}))

    def published_separator_ids(self) -> list[int]:
        """What the tokenizer itself puts between two texts: one separator for BERT, and two for XLM-R."""
        pair = self._backend.encode("1", "1")
        first, *_, last = (at for at, added in enumerate(pair.special_tokens_mask) if not added)
        return [pair.ids[at] for at in range(first, last) if pair.special_tokens_mask[at]] or [self.sep_id]

    def __len__(self) -> int:
        return len(self.pretrained)

    def __call__(self, texts: Sequence[str]) -> list[Tokens]:
        """Each distinct text is tokenised once."""
        distinct = list(dict.fromkeys(texts))
        tokens = {}
        for first in range(0, len(distinct), _TEXTS_AT_ONCE):
            part = distinct[first : first + _TEXTS_AT_ONCE]
            for text, encoding in zip(part, self._backend.encode_batch(part, add_special_tokens=False), strict=True):
                starts, ends = np.array(encoding.offsets, dtype=np.int64).reshape(-1, 2).T.copy()
                tokens[text] = Tokens(np.array(encoding.ids, dtype=np.int64), starts, ends)
        return [tokens[text] for text in texts]

    def join(self, ids: Sequence[int]) -> str:
        """Generated tokens as Chinese text, with no spaces."""
        return "".join(
            token.removeprefix("##").lstrip("▁") for token in self.pretrained.convert_ids_to_tokens(list(ids))
        )

    def non_text_ids(self) -> list[int]:
        """The tokens that stand for no text, such as [UNK] and [unused1]."""
        return [i for token, i in self.pretrained.get_vocab().items() if re.fullmatch(r"\[\w+\]|<\w+>", token)]

    def save(self, folder: Path) -> None:
        self.pretrained.save_pretrained(folder)

    def save_alone(self, file: Path) -> None:
        """For the `tokenizers` library, without transformers."""
        self._backend.save(str(file))
