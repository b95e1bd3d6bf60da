"""LoRA through `peft`: add adapters to a transformer, merge them, and record them so that they can be added again."""

from collections.abc import Iterable
from typing import Any

import msgspec
import torch
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

from legal_nlp.errors import require_extra


def _peft() -> Any:
    require_extra("lora", "LoRA", "peft")
    import peft

    return peft


def linear_layers(transformer: Any) -> dict[str, nn.Module]:
    """Return a transformer's linear layers by path, without the one that gives the vocabulary's logits."""
    output = transformer.get_output_embeddings()
    modules = transformer.named_modules()
    return {path: module for path, module in modules if isinstance(module, nn.Linear | Conv1D) and module is not output}


def add_adapters(transformer: Any, rank: int, paths: Iterable[str]) -> None:
    """Add an adapter to each of those layers, and freeze all the other weights. The transformer keeps its class."""
    peft, paths = _peft(), list(paths)
    transposed = isinstance(transformer.get_submodule(paths[0]), Conv1D)  # as GPT-2 stores its weights
    config = peft.LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=paths, fan_in_fan_out=transposed)
    peft.inject_adapter_in_model(config, transformer)


@torch.no_grad()
def merged_weights(transformer: Any) -> dict[str, Tensor]:
    """Return the state dict that the transformer would have with those adapters merged. It is left unchanged."""
    weights = {
        name.replace(".base_layer.", "."): w for name, w in transformer.state_dict().items() if ".lora_" not in name
    }
    for path, layer in transformer.named_modules():
        if hasattr(layer, "lora_A"):
            weights[f"{path}.weight"] = (layer.weight + layer.get_delta_weight("default")).cpu()
    return weights


class LoraSettings(msgspec.Struct):
    """The fields of `peft.LoraConfig` that decide an adapter's weights and output.

    The others are left out, since some name code to import, and a saved model is loaded without running any.
    """

    r: int
    lora_alpha: float
    lora_dropout: float
    target_modules: list[str] | str
    exclude_modules: list[str] | str | None
    modules_to_save: list[str] | None
    layers_to_transform: list[int] | int | None
    layers_pattern: list[str] | str | None
    rank_pattern: dict[str, int]
    alpha_pattern: dict[str, float]
    bias: str
    use_rslora: bool
    use_dora: bool
    task_type: str | None


class Lora(msgspec.Struct):
    settings: LoraSettings
    wrapped: bool  # by `get_peft_model`, where `inject_adapter_in_model` keeps the transformer's class

    @classmethod
    def of(cls, transformer: Any) -> "Lora | None":
        """Return the transformer's adapter, or None unless it has exactly one, which is a LoRA."""
        configs = getattr(transformer, "peft_config", {})
        if list(configs) != ["default"] or configs["default"].peft_type != "LORA":
            return None
        fields = {name: getattr(configs["default"], name) for name in LoraSettings.__struct_fields__}
        settings = msgspec.convert(msgspec.to_builtins(fields, order="deterministic"), LoraSettings)
        return cls(settings, wrapped=type(transformer).__module__.startswith("peft."))

    def apply(self, transformer: Any) -> Any:
        """Return the transformer with untrained adapters."""
        peft = _peft()
        config = peft.LoraConfig(**msgspec.structs.asdict(self.settings))
        if self.wrapped:
            return peft.get_peft_model(transformer, config)
        return peft.inject_adapter_in_model(config, transformer)
