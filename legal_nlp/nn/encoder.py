"""The encoder that every paper uses: any Hugging Face encoder, together with its tokenizer."""

import copy
import inspect
import logging
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import msgspec
import safetensors.torch
import torch
import transformers
from torch import Tensor, nn

from legal_nlp.errors import UserError
from legal_nlp.nn import fast_bert
from legal_nlp.nn.attention import Packing, without_cudnn_attention
from legal_nlp.nn.lora import Lora, add_adapters, linear_layers, merged_weights
from legal_nlp.nn.modifications import (
    find_modification,
    layout_of,
    load_weights,
    uncompiled,
    unwrap_compiled,
    write_weights,
)
from legal_nlp.nn.tokenizer import Tokenizer

log = logging.getLogger(__name__)

# Our keys in the Hugging Face config, so that they are saved with the weights.
FROZEN_LAYERS = "frozen_layers"
SEPARATOR_IDS = "ids_between_texts"  # set only where a pair is not separated by one [SEP]
GLOBAL_QUESTION = "global_question"  # a Longformer attends to all of its input from the question
HIDDEN_SCALE = 16  # about how much larger BERT's hidden states are than its word embeddings

# In a saved encoder's folder.
_WEIGHTS = "model.safetensors"
_LORA = "lora.json"
_ORIGINAL = "original"  # the config and tokenizer that the model's constructor was given, if they changed since


def model_options(config: Any) -> dict[str, Any]:
    """Return the arguments for AutoModel. Naming the attention keeps a config from naming a kernel to download."""
    model_class = transformers.MODEL_MAPPING[type(config)]
    options: dict[str, Any] = {
        "attn_implementation": "sdpa" if model_class._supports_sdpa else "eager",
        "dtype": torch.float32,
        "trust_remote_code": False,
    }
    if "add_pooling_layer" in inspect.signature(model_class).parameters:
        options["add_pooling_layer"] = False  # nothing reads it, so it would get no gradient
    return options


def _random_transformer(config: Any) -> Any:
    return transformers.AutoModel.from_config(config, **model_options(config))


def _read_config_and_tokenizer(folder: Path) -> tuple[Any, Tokenizer]:
    config = transformers.AutoConfig.from_pretrained(folder, local_files_only=True, trust_remote_code=False)
    return config, Tokenizer.load(folder, local_files_only=True)


def _read_lora(folder: Path) -> Lora | None:
    return msgspec.json.decode((folder / _LORA).read_bytes(), type=Lora) if (folder / _LORA).exists() else None


@dataclass
class _SavedChanges:
    """What a saved encoder had become by the time that it was saved."""

    config: Any = None  # None if neither it nor the tokenizer changed
    tokenizer: Tokenizer | None = None
    lora: Lora | None = None
    weights: dict[str, Tensor] = field(default_factory=dict)  # those that do not fit the original encoder


class Encoder(nn.Module):
    """A `transformers` encoder, as `transformer`, and its `tokenizer`.

    An unmodified BERT runs on the fast path of `fast_bert`. Any other encoder runs on the stock path, which is the
    transformer's own forward pass. So does a BERT with a hook, an adapter or a replaced module, and any with
    `fast=False`.
    """

    def __init__(self, transformer: Any, tokenizer: Tokenizer, fast: bool = True) -> None:
        super().__init__()
        self.transformer = transformer.train()  # from_pretrained leaves dropout off, and Lightning keeps that
        self.tokenizer = tokenizer
        tokenizer.separator_ids = getattr(transformer.config, SEPARATOR_IDS, tokenizer.separator_ids)
        self.fast = fast and self.is_bert
        if fast and not self.is_bert:
            log.info("The fast path knows only BERT, so %s runs on the stock path.", type(transformer).__name__)
        self.frozen: int = getattr(transformer.config, FROZEN_LAYERS, 0)
        if self.frozen and not (self.is_bert and self.frozen < transformer.config.num_hidden_layers):
            raise UserError(
                "encoder.frozen needs a BERT, and must leave it a layer to train. "
                f"For this {type(transformer).__name__}, give encoder.frozen=0."
            )
        if transformer.config.model_type == "xlnet":
            transformer.mask_emb.requires_grad_(False)  # only XLNet's pre-training uses it
        self._wholly_frozen = False
        self._saves_merged = False  # true once it has adapters from `add_lora`
        self._freeze_lower_layers()
        self._stock_layout = layout_of(self)
        self._logged_modifications: set[str] = set()
        self._saved_changes: _SavedChanges | None = None
        self._original_config = copy.deepcopy(transformer.config)
        self._original_tokenizer = tokenizer.snapshot()

    @classmethod
    def from_config(cls, config: Any, tokenizer: Tokenizer) -> Self:
        """Make an encoder with random weights."""
        return cls(_random_transformer(config), tokenizer)

    @property
    def is_bert(self) -> bool:
        config = self.transformer.config
        return config.model_type == "bert" and not config.is_decoder

    @property
    def is_static(self) -> bool:
        """Whether it is a BERT with no layers, which is only a table of word vectors."""
        return self.is_bert and not self.transformer.config.num_hidden_layers

    @property
    def width(self) -> int:
        """The size of the hidden states."""
        return int(self.transformer.config.hidden_size)

    @property
    def embedding_size(self) -> int:
        """The size of the word embeddings, which in ELECTRA and ALBERT are narrower than the hidden states."""
        return self.get_input_embeddings().weight.shape[1]

    @property
    def max_length(self) -> int:
        """The most tokens that one input may have."""
        config = self.transformer.config
        positions = getattr(config, "max_position_embeddings", -1)  # -1: relative positions
        table = getattr(getattr(self.transformer, "embeddings", None), "position_embeddings", None)
        if getattr(table, "padding_idx", None) is not None:  # RoBERTa and its kin count from after it
            positions -= config.pad_token_id + 1
        if config.model_type == "longformer":  # it pads its input to whole windows
            positions -= positions % max(config.attention_window)
        limit = int(self.tokenizer.pretrained.model_max_length)
        return min(positions, limit) if positions > 0 else limit

    def get_input_embeddings(self) -> nn.Embedding:
        return self.transformer.get_input_embeddings()

    # Freezing

    def _frozen_modules(self) -> list[nn.Module]:
        return [self.transformer.embeddings, *self.transformer.encoder.layer[: self.frozen]] if self.frozen else []

    def _freeze_lower_layers(self) -> None:
        for module in self._frozen_modules():
            module.requires_grad_(False).eval()
        if self.is_static:
            self.transformer.embeddings.requires_grad_(False).word_embeddings.requires_grad_(True)

    def frozen_weights(self) -> list[Tensor]:
        """Return the weights of the embeddings and the lower `frozen` layers."""
        return [weight for module in self._frozen_modules() for weight in module.parameters()]

    def freeze(self) -> None:
        """Freeze the whole encoder, and keep its dropout off even in train mode."""
        self._wholly_frozen = True
        self.requires_grad_(False).eval()

    def train(self, mode: bool = True) -> Self:
        super().train(mode and not self._wholly_frozen)
        for module in self._frozen_modules():
            module.eval()
        return self

    def add_lora(self, rank: int) -> None:
        """Train LoRA adapters on the linear layers above the `frozen` ones, and no other weight. Saving merges them."""
        if hasattr(self.transformer, "peft_config"):
            raise UserError("This model's encoder has adapters already. Leave out encoder.lora.")
        lower = {module for frozen in self._frozen_modules() for module in frozen.modules()}
        layers = {path: layer for path, layer in linear_layers(self.transformer).items() if layer not in lower}
        if not self._wholly_frozen:  # a model that reads only the word embeddings freezes the layers
            layers = {path: layer for path, layer in layers.items() if next(layer.parameters()).requires_grad}
        if not layers:
            raise UserError("This model runs none of the encoder's layers. Leave out encoder.lora.")
        add_adapters(self.transformer, rank, layers)
        self._saves_merged = True

    # The forward pass

    def modification(self) -> str | None:
        """Describe a hook, adapter or replaced module that only the stock path would run, or return None."""
        modification = find_modification(self, self._stock_layout)
        if modification is None and self.is_bert:
            return fast_bert.unsupported_setting(self.transformer)
        return modification

    def is_unmodified(self) -> bool:
        """Return whether the fast path and cached states may stand in for the stock path, and log why not."""
        modification = self.modification()
        if modification is not None and modification not in self._logged_modifications:
            self._logged_modifications.add(modification)
            log.info("The encoder was changed (%s), so it runs on the stock path, with no cached states.", modification)
        return modification is None

    def uses_fast_path(self) -> bool:
        """Return whether the next forward pass takes the fast path. A hook may be added at any time."""
        return self.fast and self.is_unmodified()

    def forward(self, ids: Tensor, segments: Tensor, lengths: list[int], extra: Tensor | None = None) -> Tensor:
        """Encode a batch that is padded on the right.

        Args:
            ids: The token ids, (batch, length).
            segments: The token type ids, (batch, length).
            lengths: The number of real tokens in each row.
            extra: Vectors to add to the word embeddings, (batch, length, embedding_size). With frozen layers they
                are added above those, so that no gradient has to pass through them.

        Returns:
            The last hidden states, (batch, length, width), which are zero at padding.
        """
        packing = Packing.of(lengths, ids)
        if not self.uses_fast_path():
            return self.stock_forward(ids, segments, packing.mask, extra)
        hidden = self.forward_lower(ids, segments, packing, None if self.frozen else extra)
        return self.forward_upper(hidden, packing, extra if self.frozen else None)

    def forward_lower(self, ids: Tensor, segments: Tensor, packing: Packing, extra: Tensor | None = None) -> Tensor:
        """Run the embeddings and the frozen layers on the fast path, and return packed states, (tokens, width)."""
        hidden = fast_bert.embed(self.transformer.embeddings, ids, segments * self.has_segments, extra, packing)
        return fast_bert.run_layers(list(self.transformer.encoder.layer)[: self.frozen], hidden, packing)

    def forward_upper(self, hidden: Tensor, packing: Packing, extra: Tensor | None = None) -> Tensor:
        """Run the other layers on the output of `forward_lower` plus `extra`, and return what `forward` does."""
        hidden = fast_bert.autocast(hidden)
        if extra is not None:
            hidden = hidden + packing.pack(extra * HIDDEN_SCALE).to(hidden.dtype)
        hidden = fast_bert.run_layers(list(self.transformer.encoder.layer)[self.frozen :], hidden, packing)
        return packing.pad(hidden.float())

    def stock_forward(self, ids: Tensor, segments: Tensor, mask: Tensor, extra: Tensor | None) -> Tensor:
        """Do what `forward` does, by the transformer's own forward pass. `mask` is false at padding."""
        words = self.get_input_embeddings()(ids)
        with without_cudnn_attention(), ExitStack() as hooks:
            if extra is not None and self.frozen:
                last_frozen = self.transformer.encoder.layer[self.frozen - 1]
                hook = last_frozen.register_forward_hook(lambda _layer, _inputs, output: output + extra * HIDDEN_SCALE)
                hooks.enter_context(hook)
            elif extra is not None:
                words = words + extra
            inputs = {"inputs_embeds": words, "attention_mask": mask.long()}
            if self.has_segments:
                inputs["token_type_ids"] = segments
            if getattr(self.transformer.config, GLOBAL_QUESTION, False):
                inputs["global_attention_mask"] = self.question_mask(ids, segments).long()
            return self.transformer(**inputs).last_hidden_state * mask[..., None]

    @property
    def has_segments(self) -> bool:
        config = self.transformer.config
        return bool(getattr(config, "type_vocab_size", 0) > 1 or config.model_type == "xlnet")

    def question_mask(self, ids: Tensor, segments: Tensor) -> Tensor:
        """Mark the tokens before a pair's first separator, as transformers' reader does, or a single text's [CLS]."""
        mask = ((ids == self.tokenizer.sep_id).cumsum(dim=1) == 0) & segments.bool().any(dim=1, keepdim=True)
        mask[:, 0] = True
        return mask

    # Saving and loading. A model's constructor may change its encoder, and it runs again when the model is loaded. So
    # it is given the encoder as it was the first time, and `restore_changes` then adds what happened afterwards.

    def _config_changed(self) -> bool:
        return bool(self.transformer.config.to_dict() != self._original_config.to_dict())

    def _save_structure(self, folder: Path) -> None:
        copy.deepcopy(self.transformer.config).save_pretrained(folder)
        self.tokenizer.save(folder)
        if self._config_changed() or len(self.tokenizer) != self._original_tokenizer.size:
            copy.deepcopy(self._original_config).save_pretrained(folder / _ORIGINAL)
            self._original_tokenizer.restore().save(folder / _ORIGINAL)
        lora = Lora.of(unwrap_compiled(self.transformer))
        if lora is not None:
            (folder / _LORA).write_bytes(msgspec.json.encode(lora))

    @classmethod
    def _load_structure(cls, folder: Path) -> tuple[Self, _SavedChanges]:
        changes = _SavedChanges(lora=_read_lora(folder))
        if (folder / _ORIGINAL).exists():
            changes.config, changes.tokenizer = _read_config_and_tokenizer(folder)
            folder /= _ORIGINAL
        encoder = cls.from_config(*_read_config_and_tokenizer(folder))
        encoder._saved_changes = changes
        return encoder, changes

    def restore_changes(self, keep_new_adapters: bool = False) -> None:
        """Redo the changes that the saved encoder had and that its model's constructor has not made again.

        Call it after the constructor, on an encoder from `load_original` or `from_dict`. It restores added tokens, a
        changed config and LoRA adapters. Any other change must be made by the constructor. If the constructor adds
        adapters that the saved encoder lacks, they had been merged, and are taken off unless `keep_new_adapters`.
        """
        changes, self._saved_changes = self._saved_changes, None
        if changes is None:
            return
        if changes.tokenizer is not None and len(self.tokenizer) < len(changes.tokenizer):
            self.tokenizer.pretrained = changes.tokenizer.pretrained
        if changes.config is not None:
            self._restore_config(changes.config)
        if changes.lora is not None and Lora.of(unwrap_compiled(self.transformer)) is None:
            self.transformer = changes.lora.apply(self.transformer)
        elif changes.lora is None and not keep_new_adapters:
            self.merge_lora()
        if changes.weights:
            load_weights(self.transformer, self._transformer_weights() | changes.weights)

    def merge_lora(self) -> None:
        """Merge the LoRA adapter that `peft.get_peft_model` added, if there is one, into the weights."""
        lora = Lora.of(unwrap_compiled(self.transformer))
        if lora is not None and lora.wrapped:
            self.transformer = self.transformer.merge_and_unload()

    def _restore_config(self, config: Any) -> None:
        changed_by_constructor = self._config_changed()
        if self.transformer.config.vocab_size == self._original_config.vocab_size != config.vocab_size:
            self.transformer.resize_token_embeddings(config.vocab_size, mean_resizing=False)
        differs = self.transformer.config.to_diff_dict() != config.to_diff_dict()
        if differs and not changed_by_constructor and self.modification() is None:
            weights = self._transformer_weights()
            self.transformer = _random_transformer(config)
            self._load_fitting(weights)
            self._stock_layout = layout_of(self)
            self._freeze_lower_layers()
            if self._wholly_frozen:
                self.freeze()

    def _transformer_weights(self) -> dict[str, Tensor]:
        with uncompiled(self):
            return dict(self.transformer.state_dict())

    def _load_fitting(self, weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
        """Load the weights whose names and shapes the transformer has, and return the others."""
        shapes = {name: weight.shape for name, weight in self.transformer.state_dict().items()}
        fitting = {name: weight for name, weight in weights.items() if shapes.get(name) == weight.shape}
        self.transformer.load_state_dict(fitting, strict=False)
        return {name: weight for name, weight in weights.items() if name not in fitting}

    def save(self, folder: Path) -> None:
        """Write a Hugging Face model folder, which `transformers` loads unless modules were added or replaced."""
        self._save_structure(folder)
        if self._saves_merged:
            (folder / _LORA).unlink()
        with uncompiled(self):
            weights = merged_weights(self.transformer) if self._saves_merged else self.transformer.state_dict()
        write_weights(weights, folder / _WEIGHTS)

    @classmethod
    def load_original(cls, folder: Path) -> Self:
        """Load a saved encoder as its model's constructor was given it. `restore_changes` completes it."""
        encoder, changes = cls._load_structure(folder)
        changes.weights = encoder._load_fitting(safetensors.torch.load_file(folder / _WEIGHTS))
        return encoder

    def load_saved_weights(self, folder: Path) -> None:
        """Replace all of the weights by those of a saved encoder."""
        load_weights(self.transformer, safetensors.torch.load_file(folder / _WEIGHTS))

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Load a saved encoder as it was saved, for use without the model that it was trained in."""
        encoder, lora = cls.from_config(*_read_config_and_tokenizer(folder)), _read_lora(folder)
        if lora is not None:
            encoder.transformer = lora.apply(encoder.transformer)
        encoder.load_saved_weights(folder)
        return encoder

    def to_dict(self) -> dict[str, Any]:
        """Return all but the weights as plain values, for a checkpoint."""
        with tempfile.TemporaryDirectory() as scratch:
            self._save_structure(Path(scratch))
            paths = [path for path in Path(scratch).rglob("*") if path.is_file()]
            files = {path.relative_to(scratch).as_posix(): path.read_bytes().decode("latin-1") for path in paths}
        return {"files": files, "fast": self.fast, "saves_merged": self._saves_merged}

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        """Make the original encoder of `to_dict`'s result, with random weights. `restore_changes` completes it."""
        with tempfile.TemporaryDirectory() as scratch:
            for name, content in saved["files"].items():
                folder = Path(scratch, _ORIGINAL) if name.startswith(f"{_ORIGINAL}/") else Path(scratch)
                folder.mkdir(exist_ok=True)
                (folder / Path(name).name).write_bytes(content.encode("latin-1"))
            encoder, _ = cls._load_structure(Path(scratch))
        encoder.fast &= saved["fast"]
        encoder._saves_merged = saved.get("saves_merged", False)
        return encoder


def encoder_of(model: Any) -> Encoder | None:
    """Return a model's encoder, even if the model has compiled it or put it inside a module of its own."""
    for candidate in (unwrap_compiled(getattr(model, "encoder", None)), getattr(model, "arguments", {}).get("encoder")):
        if isinstance(candidate, Encoder):
            return candidate
    return None
