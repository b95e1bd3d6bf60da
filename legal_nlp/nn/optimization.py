"""An optimiser and its schedule. By default AdamW with a linear warm-up and decay, as BERT is fine-tuned.

Planning reads this module, and does without torch, so each function imports what it needs.
"""

import pkgutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from msgspec import Meta

from legal_nlp.bounds import NonNegative, Rate
from legal_nlp.errors import UserError
from legal_nlp.source.signatures import REQUIRED, parameters_of

if TYPE_CHECKING:
    from torch import nn
    from torch.optim import Optimizer
    from torch.optim.lr_scheduler import LRScheduler

ADAMW = "torch.optim.AdamW"
_STEP_COUNT_ARGUMENTS = (
    "total_steps",
    "total_iters",
    "T_max",
)  # what torch's schedulers call the number of their steps


def _linear_schedule(step: int, warmup: int, total: int | None) -> float:
    """Return the learning rate's factor: it rises during the warm-up, and falls to zero at `total`, if given."""
    falling = 1.0 if total is None else max(total - step, 0) / max(total - warmup, 1)
    return min((step + 1) / (warmup + 1), falling)


def _resolve_class(path: str, base: type) -> Any:
    """Look up a class by its path. A checkpoint may name anything, so no module but torch's is imported."""
    if not (path.startswith("torch.") or path.rpartition(".")[0] in sys.modules):
        raise UserError(f"This model trains with {path}. If you trust that code, import it first.")
    chosen_class = pkgutil.resolve_name(path)
    if not (isinstance(chosen_class, type) and issubclass(chosen_class, base)):
        raise UserError(f"{path} is no {base.__name__}. Give a class that derives from torch's.")
    return chosen_class


def _layers_above(transformer: Any) -> "Iterator[tuple[nn.Parameter, int]]":
    """Yield each weight with the number of layers above it."""
    from torch import nn

    count = transformer.config.num_hidden_layers
    stack = next((module for module in transformer.modules() if isinstance(module, nn.ModuleList)), ())
    if not count or len(stack) != count:
        raise UserError(f"This {type(transformer).__name__} has no stack of layers. Give optimizer.layer_decay=1.")
    known = {weight: count - 1 - number for number, layer in enumerate(stack) for weight in layer.parameters()}
    depth = count  # the embeddings come first, and a last norm goes with the layer before it
    for weight in transformer.parameters():
        depth = known.get(weight, depth)
        yield weight, depth


@dataclass(frozen=True)
class Optimization:
    """The `optimizer` and `schedule` config groups: learning rates, weight decay and warm-up."""

    lr: NonNegative = 3e-5
    head_lr_scale: NonNegative = 1.0  # for every parameter outside the encoder
    weight_decay: NonNegative = 0.01
    warmup: Rate = 0.1  # as a share of all steps
    layer_decay: Annotated[float, Meta(gt=0, le=1)] = 1.0  # an encoder layer's rate over that of the one above it
    # Classes by their paths, and their further arguments, so that a checkpoint holds plain values.
    optimizer: str = ADAMW
    optimizer_arguments: dict[str, Any] = field(default_factory=dict)
    schedule: str | None = None  # None: a straight line down to zero
    schedule_arguments: dict[str, Any] = field(default_factory=dict)

    def _groups(self, model: "nn.Module") -> list[dict[str, Any]]:
        from legal_nlp.nn.encoder import Encoder

        encoders = [module for module in model.modules() if isinstance(module, Encoder)]
        scales = {parameter: 1.0 for encoder in encoders for parameter in encoder.parameters()}
        if self.layer_decay != 1:
            if not encoders:
                raise UserError(f"{type(model).__name__} has no encoder. Give optimizer.layer_decay=1.")
            scales |= {
                p: self.layer_decay**depth for encoder in encoders for p, depth in _layers_above(encoder.transformer)
            }
        groups: dict[tuple[float, float], list[nn.Parameter]] = {}
        for parameter in model.parameters():
            if parameter.requires_grad:
                lr = self.lr * scales.get(parameter, self.head_lr_scale)
                weight_decay = self.weight_decay if parameter.ndim > 1 else 0.0  # not biases and norms
                groups.setdefault((lr, weight_decay), []).append(parameter)
        return [
            {"params": params, "lr": lr, "weight_decay": weight_decay} for (lr, weight_decay), params in groups.items()
        ]

    def _optimizer(self, groups: list[dict[str, Any]]) -> "Optimizer":
        from torch.optim import AdamW, Optimizer

        chosen_class, given = _resolve_class(self.optimizer, Optimizer), self.optimizer_arguments
        defaults: dict[str, Any] = {"lr": self.lr} if "lr" in parameters_of(chosen_class) else {}
        if chosen_class is AdamW and "foreach" not in given:
            defaults["fused"] = True
        optimizer = chosen_class(groups, **defaults | given)
        if self.weight_decay and "weight_decay" not in optimizer.defaults:
            raise UserError(f"{self.optimizer} has no weight decay. Give optimizer.weight_decay=0.")
        # Lightning refuses to clip for an optimiser that unscales fp16 gradients itself, so leave that to the scaler.
        optimizer._step_supports_amp_scaling = False
        return optimizer

    def _scheduler(self, optimizer: "Optimizer", steps: int, decay: bool) -> "LRScheduler":
        from torch.optim.lr_scheduler import LambdaLR, LRScheduler, ReduceLROnPlateau, SequentialLR

        warmup = int(self.warmup * steps)
        if self.schedule is None:
            return LambdaLR(optimizer, partial(_linear_schedule, warmup=warmup, total=steps if decay else None))
        chosen_class, given = _resolve_class(self.schedule, LRScheduler), self.schedule_arguments
        if issubclass(chosen_class, ReduceLROnPlateau):
            raise UserError(
                f"{self.schedule} steps on validation scores, and a schedule here steps with the optimiser. "
                "Choose another, or stop on a plateau with Lightning's EarlyStopping."
            )
        parameters, defaults = parameters_of(chosen_class), dict[str, Any]()
        if "max_lr" in parameters:  # a cycle, which rises by itself
            warmup, defaults["max_lr"] = 0, [group["lr"] for group in optimizer.param_groups]
        for name in (parameters.keys() & _STEP_COUNT_ARGUMENTS) - given.keys():
            if not decay:
                raise UserError(f"{self.schedule} needs a fit with a set end. Give trainer.max_epochs.")
            defaults[name] = max(steps - warmup, 1)
        for name in list(parameters)[1:]:
            if parameters[name].default is REQUIRED and name not in defaults | given:
                raise UserError(f"{self.schedule} needs the argument {name}. Give +schedule.{name}=VALUE.")
        scheduler = chosen_class(optimizer, **defaults | given)
        if not warmup:
            return scheduler
        # The warm-up reaches the full rate a step early, since some schedulers go on from its last rate.
        warmup_scheduler = LambdaLR(optimizer, partial(_linear_schedule, warmup=warmup - 1, total=None))
        return SequentialLR(optimizer, [warmup_scheduler, scheduler], [warmup])

    def build(self, model: "nn.Module", steps: int, decay: bool = True) -> "tuple[Optimizer, LRScheduler]":
        """Make the optimiser and its scheduler. For a fit with no set end, give one epoch's `steps` and no `decay`."""
        optimizer = self._optimizer(self._groups(model))
        return optimizer, self._scheduler(optimizer, steps, decay)

    def try_out(self, decay: bool) -> None:
        """Take one step on a matrix and a bias, so that what the classes refuse is known before any training."""
        import torch

        weights = [torch.ones(shape, requires_grad=True) for shape in ((2, 2), (2,))]

        def loss() -> Any:
            value = weights[0].sum() * weights[1].sum()
            value.backward()
            return value

        try:
            optimizer = self._optimizer([{"params": [weight], "lr": self.lr} for weight in weights])
            scheduler = self._scheduler(optimizer, 100, decay)
            optimizer.step(loss)
            scheduler.step()
        except (ArithmeticError, LookupError, RuntimeError, TypeError, ValueError) as error:
            names = " with ".join(filter(None, [self.optimizer, self.schedule]))
            raise UserError(f"{names} cannot train here: {error}\nChange its keys, or choose another.") from error
