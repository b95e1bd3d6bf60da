"""The encoder that every paper reads with: any Hugging Face encoder, together with its tokenizer."""

import inspect
import logging
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

import safetensors.torch
import torch
import transformers
from torch import Tensor, nn

from legal_nlp.errors import UserError
from legal_nlp.nn import fast_bert
from legal_nlp.nn.attention import Packing, any_shape
from legal_nlp.nn.tokenizer import Tokenizer

log = logging.getLogger(__name__)

# Our keys in the Hugging Face config, so that they are saved with the weights.
FROZEN_LAYERS = "frozen_layers"
SEPARATOR_IDS = "ids_between_texts"  # where that is not one [SEP]
GLOBAL_QUESTION = "global_question"  # a Longformer attends to all of its input from the question
HIDDEN_SCALE = 16  # about how much larger BERT's hidden states are than its word embeddings


def model_options(config: Any) -> dict[str, Any]:
    """Arguments for AutoModel. Naming the attention keeps a config from naming a kernel to download."""
    model_class = transformers.MODEL_MAPPING[type(config)]
    options: dict[str, Any] = {
        "attn_implementation": "sdpa" if model_class._supports_sdpa else "eager",
        "dtype": torch.float32,
        "trust_remote_code": False,
    }
    if "add_pooling_layer" in inspect.signature(model_class).parameters:
        options["add_pooling_layer"] = False  # nothing reads it, so it would get no gradient
    return options


class Encoder(nn.Module):
    def __init__(self, transformer: Any, tokenizer: Tokenizer, fast: bool = True) -> None:
        """`fast=False` keeps to the stock path, the transformer's own forward pass."""
        super().__init__()
        self.transformer = transformer.train()  # from_pretrained leaves dropout off, and Lightning keeps that
        self.tokenizer = tokenizer
        tokenizer.separator_ids = getattr(transformer.config, SEPARATOR_IDS, tokenizer.separator_ids)
        self._wholly_frozen = False
        self.fast = fast and fast_bert.knows(transformer.config)
        if fast and not self.fast:
            log.info("The fast path knows only BERT, so %s runs on the stock path.", type(transformer).__name__)
        self.frozen: int = getattr(transformer.config, FROZEN_LAYERS, 0)
        if self.frozen and not (self.fast and self.frozen < transformer.config.num_hidden_layers):
            raise UserError(
                "encoder.frozen needs a BERT on the fast path, and must leave it a layer to train. "
                f"For this {type(transformer).__name__}, give encoder.frozen=0."
            )
        for module in self._frozen_modules():
            module.requires_grad_(False).eval()
        if self.is_static:
            transformer.embeddings.requires_grad_(False).word_embeddings.requires_grad_(True)

    @property
    def is_bert(self) -> bool:
        return fast_bert.knows(self.transformer.config)

    @property
    def is_static(self) -> bool:
        """A BERT of no layers is a table of word vectors."""
        return fast_bert.knows(self.transformer.config) and not self.transformer.config.num_hidden_layers

    def _frozen_modules(self) -> list[nn.Module]:
        return [self.transformer.embeddings, *self.transformer.encoder.layer[: self.frozen]] if self.frozen else []

    def train(self, mode: bool = True) -> Self:
        super().train(mode and not self._wholly_frozen)
        for module in self._frozen_modules():
            module.eval()
        return self

    def freeze(self) -> None:
        """For good: it gets no gradient, and no dropout."""
        self._wholly_frozen = True
        self.requires_grad_(False).eval()

    @classmethod
    def from_config(cls, config: Any, tokenizer: Tokenizer) -> "Encoder":
        """An encoder with random weights."""
        return cls(transformers.AutoModel.from_config(config, **model_options(config)), tokenizer)

    @property
    def width(self) -> int:
        return int(self.transformer.config.hidden_size)

    @property
    def embedding_size(self) -> int:
        """That of the word embeddings, which in ELECTRA and ALBERT are narrower than the layers."""
        return self.get_input_embeddings().embedding_dim

    @property
    def max_length(self) -> int:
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

    @property
    def _has_segments(self) -> bool:
        config = self.transformer.config
        return bool(getattr(config, "type_vocab_size", 0) > 1 or config.model_type == "xlnet")

    def frozen_weights(self) -> list[Tensor]:
        return [weight for module in self._frozen_modules() for weight in module.parameters()]

    def lower(self, ids: Tensor, segments: Tensor, lengths: list[int]) -> Tensor:
        """The first part of `forward`, through the frozen layers: (tokens, width), packed."""
        return fast_bert.below(
            self.transformer, ids, segments * self._has_segments, Packing.of(lengths, ids), self.frozen
        )

    def upper(self, lower: Tensor, packing: Packing, extra: Tensor | None = None) -> Tensor:
        """The rest of `forward`."""
        return fast_bert.above(self.transformer, lower, self._scaled(extra), packing, self.frozen)

    def _scaled(self, extra: Tensor | None) -> Tensor | None:
        return extra * HIDDEN_SCALE if self.frozen and extra is not None else extra

    def forward(self, ids: Tensor, segments: Tensor, lengths: list[int], extra: Tensor | None = None) -> Tensor:
        """(batch, length) ids and segments, padded on the right -> (batch, length, width), zero at padding.

        `extra` is (batch, length, embedding_size), and is added to the word embeddings. With frozen layers it is added
        above them, so that no gradient has to pass through them.
        """
        if self.fast:
            segments = segments * self._has_segments
            return fast_bert.encode(self.transformer, ids, segments, lengths, self._scaled(extra), self.frozen)
        real = torch.arange(ids.shape[1], device=ids.device) < ids.new_tensor(lengths)[:, None]
        return self.stock_forward(ids, segments, real, extra)

    def stock_forward(self, ids: Tensor, segments: Tensor, real: Tensor, extra: Tensor | None) -> Tensor:
        """As `forward`, by the transformer's own forward pass. `real` is false at padding."""
        words = self.get_input_embeddings()(ids)
        with any_shape(), ExitStack() as hooks:
            if extra is not None and self.frozen:
                below = self.transformer.encoder.layer[self.frozen - 1]
                hooks.enter_context(below.register_forward_hook(lambda *given: given[-1] + self._scaled(extra)))
            elif extra is not None:
                words = words + extra
            inputs = {"inputs_embeds": words, "attention_mask": real.long()}
            if self._has_segments:
                inputs["token_type_ids"] = segments
            if getattr(self.transformer.config, GLOBAL_QUESTION, False):
                inputs["global_attention_mask"] = self.question_mask(ids, segments).long()
            return self.transformer(**inputs).last_hidden_state * real[..., None]

    def question_mask(self, ids: Tensor, segments: Tensor) -> Tensor:
        """Of a pair, all before its first separator, as in transformers' own reader. Of a single text, [CLS]."""
        chosen = ((ids == self.tokenizer.sep_id).cumsum(dim=1) == 0) & segments.bool().any(dim=1, keepdim=True)
        chosen[:, 0] = True
        return chosen

    def _save_shape(self, folder: Path) -> None:
        self.transformer.config.save_pretrained(folder)
        self.tokenizer.save(folder)

    @classmethod
    def _untrained(cls, folder: Path) -> "Encoder":
        config = transformers.AutoConfig.from_pretrained(folder, local_files_only=True, trust_remote_code=False)
        return cls.from_config(config, Tokenizer.load(folder, local_files_only=True))

    def save(self, folder: Path) -> None:
        """Write an ordinary Hugging Face model folder."""
        self._save_shape(folder)
        safetensors.torch.save_model(self.transformer, str(folder / "model.safetensors"), {"format": "pt"})

    @classmethod
    def load(cls, folder: Path) -> "Encoder":
        encoder = cls._untrained(folder)
        safetensors.torch.load_model(encoder.transformer, folder / "model.safetensors")
        return encoder

    def to_dict(self) -> dict[str, Any]:
        """All but its weights, as plain values."""
        with tempfile.TemporaryDirectory() as folder:
            self._save_shape(Path(folder))
            files = {file.name: file.read_bytes().decode("latin-1") for file in Path(folder).iterdir()}
        return {"files": files, "fast": self.fast}

    @classmethod
    def from_dict(cls, blueprint: dict[str, Any]) -> "Encoder":
        with tempfile.TemporaryDirectory() as folder:
            for name, content in blueprint["files"].items():
                Path(folder, Path(name).name).write_bytes(content.encode("latin-1"))
            encoder = cls._untrained(Path(folder))
        encoder.fast &= blueprint["fast"]
        return encoder
