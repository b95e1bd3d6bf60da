"""Where an encoder comes from. The `encoder` config group instantiates one of these.

Planning does so too, so each imports torch and transformers only when it builds.
"""

import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from legal_nlp.bounds import Count, Natural, Rate
from legal_nlp.data.parsing import read_json
from legal_nlp.errors import UnavailableError, UserError
from legal_nlp.files import sha256

if TYPE_CHECKING:
    from torch import Tensor

    from legal_nlp.nn.encoder import Encoder
    from legal_nlp.nn.tokenizer import Tokenizer

log = logging.getLogger(__name__)

_DROPOUT_KEY = re.compile(r"dropout(?:_prob|_rate)?$|pdrop$")  # in the config of any model
_DOCUMENTATION = re.compile(r"^(?:\.|readme|licen[cs]e|notice)|\.(?:md|rst|pdf|png|jpe?g|gif|svg|html)$", re.IGNORECASE)
_BY_LAYER = ("attention_window", "layer_types")  # Longformer's and ModernBERT's
# A version for the encoders whose inputs may differ from BERT's. Raising it leaves the steps of a BERT their names.
_INPUTS_VERSION = "2"
_DROPOUT_VERSION = "3"  # stands in for it where `dropout` is set
_BERT_KEYS = {"vocab_size", "hidden_size", "num_hidden_layers", "num_attention_heads", "intermediate_size"}
_KNOWN_BERTS = ("google-bert/", "bert-", "hfl/chinese-", "hfl/rbt")
T = TypeVar("T")


@contextmanager
def quietly() -> Iterator[None]:
    """Silence transformers, which would list every weight of the layers that are left out."""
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
    """Call `load(local_files_only)` on the cache first, so that a downloaded model opens no connection."""
    import huggingface_hub.constants

    # Otherwise loading an old checkpoint asks the hub to open a pull request that converts it.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
    # Otherwise the client fetches a list for its usage reports, even to read its own cache.
    os.environ["HF_HUB_DISABLE_TELEMETRY"], huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = "1", True
    with suppress(OSError):
        return load(True)
    return load(False)


def folder_checksum(folder: Path) -> str:
    """Hash the files of a pretrained model, other than its documentation."""
    files = [file for file in sorted(folder.iterdir()) if file.is_file() and not _DOCUMENTATION.search(file.name)]
    return " ".join(map(sha256, files))


def _is_plain_bert(name: str) -> bool:
    """Return whether the encoder is a BERT with a BERT's tokenizer, as far as can be told with no download."""
    if not Path(name).is_dir():
        return name.startswith(_KNOWN_BERTS) and "xlnet" not in name
    files = [Path(name, f"{stem}.json") for stem in ("config", "tokenizer_config", "special_tokens_map")]
    configs = b"".join(file.read_bytes() for file in files if file.is_file())
    return b'"bert"' in configs and b"</s>" not in configs


def _published_config(name: str, where: dict[str, Any]) -> Any:
    """Read a model's config. BERTs from before `transformers` call it bert_config.json, and name no model type."""
    import transformers

    files = [Path(name, file) for file in ("config.json", "bert_config.json") if Path(name, file).is_file()]
    if files:
        settings = read_json(files[0], dict[str, Any], "a model's config")
    else:
        settings, _ = transformers.PreTrainedConfig.get_config_dict(name, **where)
    if "model_type" not in settings and settings.keys() >= _BERT_KEYS:
        return transformers.BertConfig.from_dict(settings)
    return transformers.AutoConfig.from_pretrained(name, trust_remote_code=False, **where)


def _is_number(value: object) -> bool:
    return type(value) in (int, float)


def _warn_of_other_dropouts(model: Any, rate: float) -> None:
    """Name the dropouts whose rates the model does not take from its config."""
    from torch import nn

    others = [path for path, module in model.named_modules() if isinstance(module, nn.Dropout) and module.p != rate]
    others += [key for key, value in model.config.to_dict().items() if key.endswith("layerdrop") and value]
    if others:
        log.warning("encoder.dropout=%s does not set these, which keep their own rates: %s.", rate, ", ".join(others))


def _with_lora(description: str, rank: int | None) -> str:
    return f"{description}, with LoRA of rank {rank}" if rank else description


class EncoderSource(Protocol):
    def build(self, texts: Iterable[str]) -> "Encoder":
        """Make the encoder. `texts` are the training texts, for an encoder that makes its own vocabulary."""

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
    lora: Count | None = None  # the rank for `Encoder.add_lora`, which a fit calls once its model is built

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
        try:
            config = _published_config(self.name, where)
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
            rates = [key for key, value in config.to_dict().items() if _DROPOUT_KEY.search(key) and _is_number(value)]
            config.update(dict.fromkeys(rates, self.dropout))
        return config

    def _tokenizer(self, config: Any, where: dict[str, Any]) -> "Tokenizer":
        from legal_nlp.nn.tokenizer import Tokenizer

        options = where | ({"do_lower_case": True} if self.lowercase else {})
        if self.tokenizer:  # the revision and the limit on the length are the model's, and not the lender's
            options["revision"] = None
            if getattr(config, "max_position_embeddings", -1) > 0:
                options["model_max_length"] = config.max_position_embeddings
        else:
            options["config"] = config  # an old BERT's folder has none that transformers would find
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
        # With kernels on, each switch between train and eval mode on a GPU would fetch code from the hub.
        model, loaded = transformers.AutoModel.from_pretrained(
            self.name, config=config, output_loading_info=True, use_kernels=False, **model_options(config), **where
        )
        if loaded["missing_keys"]:
            raise UserError(f"{self.name} has no weight {min(loaded['missing_keys'])}. Choose a whole encoder.")
        tokenizer = self._tokenizer(config, where)
        if self.frozen:
            model.config.update({FROZEN_LAYERS: self.frozen})
        if tokenizer.published_separator_ids() != tokenizer.separator_ids:
            model.config.update({SEPARATOR_IDS: tokenizer.published_separator_ids()})
        if config.model_type == "longformer":
            model.config.update({GLOBAL_QUESTION: True})
        if self.dropout is not None:
            _warn_of_other_dropouts(model, self.dropout)
        return Encoder(model, tokenizer, self.fast)

    def pointers(self) -> "Tensor":
        """Return the (2, width) weights of a question-answering model's start and end logits."""
        import transformers

        from legal_nlp.nn.encoder import model_options

        def load(local_files_only: bool) -> Any:
            where: dict[str, Any] = {"revision": self.revision, "local_files_only": local_files_only}
            config = self._config(where)
            if type(config) not in transformers.MODEL_FOR_QUESTION_ANSWERING_MAPPING:
                return None
            options = {k: v for k, v in model_options(config).items() if k != "add_pooling_layer"}
            model, loaded = transformers.AutoModelForQuestionAnswering.from_pretrained(
                self.name, config=config, output_loading_info=True, use_kernels=False, **options, **where
            )
            return None if "qa_outputs.weight" in loaded["missing_keys"] else getattr(model, "qa_outputs", None)

        layer = from_cache_or_hub(load)
        if layer is None or layer.out_features != 2:
            raise UserError(
                f"{self.name} is no question-answering model with a start and an end pointer. "
                "To train on its encoder alone, give it as encoder.name."
            )
        return layer.weight.detach()

    def describe(self) -> str:
        name = Path(self.name).name if Path(self.name).is_dir() else self.name
        kept = name if self.layers is None else f"the first {self.layers} layers of {name}"
        return _with_lora(f"{kept}, the lower {self.frozen} frozen" if self.frozen else kept, self.lora)

    def checksums(self) -> dict[str, str | None]:
        named = {"name": self.name, "tokenizer": self.tokenizer}
        sums = {key: folder_checksum(Path(name)) for key, name in named.items() if name and Path(name).is_dir()}
        version = _INPUTS_VERSION if self.dropout is None else _DROPOUT_VERSION
        return {**sums, "inputs": None if _is_plain_bert(self.name) else version}


@dataclass(frozen=True)
class Pruned:
    """Some of the layers of the teacher's BERT, each with `intermediate_size` of its feed-forward neurons."""

    kept_layers: list[Natural]
    intermediate_size: Count

    def __post_init__(self) -> None:
        if list(self.kept_layers[:1]) != [0] or list(self.kept_layers) != sorted(set(self.kept_layers)):
            raise UserError(f"encoder.kept_layers={self.kept_layers} must start at 0 and rise, as [0,1,3] does.")

    def build(self, texts: Iterable[str] = ()) -> "Encoder":
        raise UserError("This encoder is pruned from a teacher's. Give teacher=cjrc_best, or choose another encoder.")

    def shaped_from(self, teacher: "Encoder") -> "Encoder":
        """Return an encoder of this shape with the teacher's tokenizer. The model's `learn_from` sets its weights."""
        from legal_nlp.nn.pruning import smaller_encoder

        return smaller_encoder(teacher, self.kept_layers, self.intermediate_size)

    def describe(self) -> str:
        return (
            f"{len(self.kept_layers)} of the teacher's layers, pruned to {self.intermediate_size} feed-forward neurons"
        )

    def checksums(self) -> dict[str, str | None]:
        return {}


@dataclass(frozen=True)
class FromScratch:
    """A small BERT with random weights, whose vocabulary is the training texts' characters."""

    width: Count = 64
    layers: Count = 2
    heads: Count = 4
    dropout: Rate = 0.1
    lora: Count | None = None  # as for `Pretrained`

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
        return _with_lora(f"a BERT of {self.layers} layers and width {self.width}, from scratch", self.lora)

    def checksums(self) -> dict[str, str | None]:
        return {}
