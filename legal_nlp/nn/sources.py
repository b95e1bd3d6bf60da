"""Where an encoder comes from. The `encoder` config group instantiates one of these.

Planning does so too, so each imports torch and transformers only when it builds.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from legal_nlp.bounds import Count, Natural, Rate
from legal_nlp.errors import UnavailableError, UserError
from legal_nlp.files import sha256

if TYPE_CHECKING:
    from torch import Tensor

    from legal_nlp.nn.encoder import Encoder
    from legal_nlp.nn.tokenizer import Tokenizer

# What BERT, DistilBERT and XLNet call their dropout rates.
_DROPOUT_KEYS = ("hidden_dropout_prob", "attention_probs_dropout_prob", "dropout", "attention_dropout")
_BY_LAYER = ("attention_window", "layer_types")  # Longformer's and ModernBERT's
# A version for the encoders whose inputs may differ from BERT's. Raising it leaves the steps of a BERT their names.
_INPUTS_VERSION = "2"
_KNOWN_BERTS = ("google-bert/", "bert-", "hfl/chinese-", "hfl/rbt")
T = TypeVar("T")


@contextmanager
def quietly() -> Iterator[None]:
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


@quietly()
def from_cache_or_hub(load: Callable[[bool], T]) -> T:
    """`load` takes `local_files_only`. What has been downloaded opens no connection."""
    import huggingface_hub.constants

    # Otherwise loading an old checkpoint asks the hub to open a pull request that converts it.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
    # Otherwise the client fetches a list for its usage reports, even to read its own cache.
    os.environ["HF_HUB_DISABLE_TELEMETRY"], huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = "1", True
    with suppress(OSError):
        return load(True)
    return load(False)


def folder_checksum(folder: Path) -> str:
    return " ".join(sha256(file) for file in sorted(folder.iterdir()) if file.is_file() and file.name[0] != ".")


def _is_plain_bert(name: str) -> bool:
    """As far as can be told with no download."""
    if not Path(name).is_dir():
        return name.startswith(_KNOWN_BERTS) and "xlnet" not in name
    files = [Path(name, f"{each}.json") for each in ("config", "tokenizer_config", "special_tokens_map")]
    said = b"".join(file.read_bytes() for file in files if file.is_file())
    return b'"bert"' in said and b"</s>" not in said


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
    tokenizer: str | None = None  # another model's, by name or folder, for one that has none of its own

    def build(self, texts: Iterable[str] = ()) -> "Encoder":
        try:
            return from_cache_or_hub(self._load)
        except OSError as error:
            borrowed = f" with the tokenizer {self.tokenizer}" if self.tokenizer else ""
            raise UnavailableError(
                f"The encoder {self.name} could not be loaded{borrowed}: {str(error).splitlines()[0]}\n"
                "Check the name and the network, or download it elsewhere and give encoder.name=FOLDER. "
                "If it reads with another model's tokenizer, give encoder.tokenizer=NAME."
            ) from error

    def _config(self, where: dict[str, Any]) -> Any:
        import transformers

        try:
            config = transformers.AutoConfig.from_pretrained(self.name, trust_remote_code=False, **where)
        except ValueError as error:
            raise UserError(f"{self.name} is no model that transformers has built in. Choose another.") from error
        if config.is_encoder_decoder or not hasattr(config, "vocab_size"):
            raise UserError(f"{self.name} is a {config.model_type} model, and no text encoder. Choose a BERT-like one.")
        if self.layers is not None:
            if self.layers > config.num_hidden_layers:
                raise UserError(f"encoder.layers={self.layers}, but {self.name} has {config.num_hidden_layers}.")
            for key in (key for key in _BY_LAYER if isinstance(getattr(config, key, None), list)):
                setattr(config, key, getattr(config, key)[: self.layers])
            config.num_hidden_layers = self.layers
        if self.dropout is not None:
            config.update({key: self.dropout for key in _DROPOUT_KEYS if hasattr(config, key)})
        return config

    def _tokenizer(self, config: Any, where: dict[str, Any]) -> "Tokenizer":
        from legal_nlp.nn.tokenizer import Tokenizer

        options = where | ({"do_lower_case": True} if self.lowercase else {})
        if self.tokenizer:  # the revision and the limit on the length are the model's, and not the lender's
            options["revision"] = None
            if (positions := getattr(config, "max_position_embeddings", -1)) > 0:
                options["model_max_length"] = positions
        tokenizer = Tokenizer.load(self.tokenizer or self.name, **options)
        if tokenizer.pretrained.vocab_size > config.vocab_size:
            raise UserError(
                f"The tokenizer of {self.tokenizer or self.name} has {tokenizer.pretrained.vocab_size} tokens, and "
                f"{self.name} knows {config.vocab_size}. Give the one that it was trained with: encoder.tokenizer=NAME."
            )
        return tokenizer

    def _load(self, local_files_only: bool) -> "Encoder":
        import transformers

        from legal_nlp.nn.encoder import FROZEN_LAYERS, GLOBAL_QUESTION, SEPARATOR_IDS, Encoder, model_options

        where: dict[str, Any] = {"revision": self.revision, "local_files_only": local_files_only}
        config = self._config(where)
        model, loaded = transformers.AutoModel.from_pretrained(
            self.name, config=config, output_loading_info=True, **model_options(config), **where
        )
        if loaded["missing_keys"]:
            raise UserError(f"{self.name} has no weight {min(loaded['missing_keys'])}. Choose a whole encoder.")
        tokenizer = self._tokenizer(config, where)
        if self.frozen:
            model.config.update({FROZEN_LAYERS: self.frozen})
        if (between := tokenizer.published_separator_ids()) != tokenizer.separator_ids:
            model.config.update({SEPARATOR_IDS: between})
        if config.model_type == "longformer":
            model.config.update({GLOBAL_QUESTION: True})
        return Encoder(model, tokenizer, self.fast)

    def pointers(self) -> "Tensor":
        """Of a question-answering model: the (2, width) weights of its start and end logits."""
        import transformers

        from legal_nlp.nn.encoder import model_options

        def load(local_files_only: bool) -> Any:
            where: dict[str, Any] = {"revision": self.revision, "local_files_only": local_files_only}
            if type(config := self._config(where)) not in transformers.MODEL_FOR_QUESTION_ANSWERING_MAPPING:
                return None
            options = {k: v for k, v in model_options(config).items() if k != "add_pooling_layer"}
            model, loaded = transformers.AutoModelForQuestionAnswering.from_pretrained(
                self.name, config=config, output_loading_info=True, **options, **where
            )
            return None if "qa_outputs.weight" in loaded["missing_keys"] else getattr(model, "qa_outputs", None)

        if (layer := from_cache_or_hub(load)) is None or layer.out_features != 2:
            raise UserError(
                f"{self.name} is no question-answering model with a start and an end pointer. "
                "To train on its encoder alone, give it as encoder.name."
            )
        return layer.weight.detach()

    def describe(self) -> str:
        name = Path(self.name).name if Path(self.name).is_dir() else self.name
        kept = name if self.layers is None else f"the first {self.layers} layers of {name}"
        return f"{kept}, the lower {self.frozen} frozen" if self.frozen else kept

    def checksums(self) -> dict[str, str | None]:
        named = {"name": self.name, "tokenizer": self.tokenizer}
        sums = {key: folder_checksum(Path(name)) for key, name in named.items() if name and Path(name).is_dir()}
        return {**sums, "inputs": None if _is_plain_bert(self.name) else _INPUTS_VERSION}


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
