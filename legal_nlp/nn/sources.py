"""Where an encoder comes from. The `encoder` config group instantiates one of these.

Planning does so too, so each imports torch and transformers only when it builds.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from legal_nlp.bounds import Count, Natural, Rate
from legal_nlp.errors import UnavailableError, UserError
from legal_nlp.files import sha256

if TYPE_CHECKING:
    from legal_nlp.nn.encoder import Encoder

# What BERT, DistilBERT and XLNet call their dropout rates.
_DROPOUT_KEYS = ("hidden_dropout_prob", "attention_probs_dropout_prob", "dropout", "attention_dropout")


@contextmanager
def _quietly() -> Iterator[None]:
    """transformers would list every weight of the layers left out."""
    from transformers import logging

    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


class EncoderSource(Protocol):
    def build(self, texts: Iterable[str]) -> "Encoder":
        """`texts` are the training texts, for an encoder that makes its own vocabulary."""

    def describe(self) -> str: ...

    def checksums(self) -> dict[str, str | None]: ...


@dataclass(frozen=True)
class Pretrained:
    """A model on the Hugging Face hub or in a folder, or its first `layers` layers."""

    name: str
    revision: str | None = None
    layers: Count | None = None
    dropout: Rate | None = None  # None keeps the model's own
    lowercase: bool = False  # False keeps the tokenizer's own
    fast: bool = True  # False trains on the stock path
    frozen: Natural = 0  # lower layers that are not trained, with the embeddings; each costs a third of a trained one

    def build(self, texts: Iterable[str] = ()) -> "Encoder":
        # Otherwise loading an old checkpoint asks the hub to open a pull request that converts it.
        os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
        try:
            return self._load(local_files_only=True)
        except OSError:
            pass  # not downloaded yet
        try:
            return self._load(local_files_only=False)
        except OSError as error:
            raise UnavailableError(
                f"The encoder {self.name} could not be loaded: {str(error).splitlines()[0]}\n"
                "Check the name and the network, or download it elsewhere and give encoder.name=FOLDER."
            ) from error

    @_quietly()
    def _load(self, local_files_only: bool) -> "Encoder":
        import transformers

        from legal_nlp.nn.encoder import FROZEN_LAYERS, Encoder, model_options
        from legal_nlp.nn.tokenizer import Tokenizer

        where: dict[str, Any] = {"revision": self.revision, "local_files_only": local_files_only}
        config = transformers.AutoConfig.from_pretrained(self.name, trust_remote_code=False, **where)
        if self.layers is not None:
            if self.layers > config.num_hidden_layers:
                raise UserError(f"encoder.layers={self.layers}, but {self.name} has {config.num_hidden_layers}.")
            config.num_hidden_layers = self.layers
        if self.dropout is not None:
            config.update({key: self.dropout for key in _DROPOUT_KEYS if hasattr(config, key)})
        model, loaded = transformers.AutoModel.from_pretrained(
            self.name, config=config, output_loading_info=True, **model_options(config), **where
        )
        if loaded["missing_keys"]:
            raise UserError(f"{self.name} has no weight {min(loaded['missing_keys'])}. Choose a whole encoder.")
        if self.frozen:
            model.config.update({FROZEN_LAYERS: self.frozen})
        case = {"do_lower_case": True} if self.lowercase else {}
        return Encoder(model, Tokenizer.load(self.name, **case, **where), self.fast)

    def describe(self) -> str:
        name = Path(self.name).name if Path(self.name).is_dir() else self.name
        kept = name if self.layers is None else f"the first {self.layers} layers of {name}"
        return f"{kept}, the lower {self.frozen} frozen" if self.frozen else kept

    def checksums(self) -> dict[str, str | None]:
        folder = Path(self.name)
        if not folder.is_dir():
            return {}
        files = sorted(file for file in folder.iterdir() if file.is_file() and not file.name.startswith("."))
        return {"name": " ".join(map(sha256, files))}


@dataclass(frozen=True)
class FromScratch:
    """A small BERT with random weights, whose vocabulary is the training texts' characters."""

    width: Count = 64
    layers: Count = 2
    heads: Count = 4
    dropout: Rate = 0.1

    def __post_init__(self) -> None:
        if self.width % self.heads:
            raise UserError(f"encoder.width={self.width} must be a multiple of encoder.heads={self.heads}.")

    def build(self, texts: Iterable[str]) -> "Encoder":
        import transformers

        from legal_nlp.nn.encoder import Encoder
        from legal_nlp.nn.tokenizer import Tokenizer

        tokenizer = Tokenizer.from_characters(texts)
        config = transformers.BertConfig(
            vocab_size=len(tokenizer),
            hidden_size=self.width,
            num_hidden_layers=self.layers,
            num_attention_heads=self.heads,
            intermediate_size=2 * self.width,
            hidden_dropout_prob=self.dropout,
            attention_probs_dropout_prob=self.dropout,
            initializer_range=0.55 / self.width**0.5,  # BERT's 0.02 at its width of 768
        )
        return Encoder.from_config(config, tokenizer)

    def describe(self) -> str:
        return f"a BERT of {self.layers} layers and width {self.width}, from scratch"

    def checksums(self) -> dict[str, str | None]:
        return {}
