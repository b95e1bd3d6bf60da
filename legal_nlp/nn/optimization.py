"""AdamW with a linear warm-up and decay, as BERT is fine-tuned."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from legal_nlp.bounds import NonNegative, Rate

if TYPE_CHECKING:
    from torch import nn
    from torch.optim import AdamW
    from torch.optim.lr_scheduler import LambdaLR


def _triangle(step: int, warmup: int, total: int | None) -> float:
    return min((step + 1) / (warmup + 1), 1.0 if total is None else max(total - step, 0) / max(total - warmup, 1))


@dataclass(frozen=True)
class Optimization:
    lr: NonNegative = 3e-5
    head_lr_scale: NonNegative = 1.0  # for every parameter outside the encoder
    weight_decay: NonNegative = 0.01
    warmup: Rate = 0.1  # as a share of all steps

    def build(self, model: "nn.Module", steps: int, decay: bool = True) -> "tuple[AdamW, LambdaLR]":
        """A fit with no set end has no `decay`, and its `steps` are one epoch's."""
        from torch.optim import AdamW  # planning reads this class, and does without torch
        from torch.optim.lr_scheduler import LambdaLR

        from legal_nlp.nn.encoder import Encoder

        total = steps if decay else None
        encoders = [module for module in model.modules() if isinstance(module, Encoder)]
        pretrained = {parameter for encoder in encoders for parameter in encoder.parameters()}
        groups: dict[tuple[float, float], list[nn.Parameter]] = {}
        for parameter in model.parameters():
            if parameter.requires_grad:
                lr = self.lr if parameter in pretrained else self.lr * self.head_lr_scale
                shrink = self.weight_decay if parameter.ndim > 1 else 0.0  # not biases and norms
                groups.setdefault((lr, shrink), []).append(parameter)
        optimizer = AdamW(
            [{"params": params, "lr": lr, "weight_decay": shrink} for (lr, shrink), params in groups.items()],
            fused=True,
        )
        # Lightning refuses to clip for an optimiser that unscales fp16 gradients itself, so leave that to the scaler.
        optimizer._step_supports_amp_scaling = False
        return optimizer, LambdaLR(optimizer, partial(_triangle, warmup=int(self.warmup * steps), total=total))
