"""Record the LoRA adapters that `peft` put on a transformer, so that they can be put on it again."""

from typing import Any

import msgspec

from legal_nlp.errors import UnavailableError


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
        try:
            import peft
        except ImportError as error:
            raise UnavailableError("This model has LoRA adapters. Run `pip install peft` to load it.") from error
        config = peft.LoraConfig(**msgspec.structs.asdict(self.settings))
        if self.wrapped:
            return peft.get_peft_model(transformer, config)
        return peft.inject_adapter_in_model(config, transformer)
