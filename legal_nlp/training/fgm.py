"""Adversarial training by the fast gradient method (the CJRC reader's section 1.4)."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pytorch_lightning as pl
import torch
from torch import Tensor, nn

from legal_nlp.bounds import NonNegative
from legal_nlp.errors import UserError


def _word_embedding(module: nn.Module, name: str | None) -> nn.Parameter:
    """Return the weight of the embedding at the path `name`, or else of the module's one word embedding."""
    if name is not None:
        candidates = [child for path, child in module.named_modules() if path == name]
    else:
        owners: list[Any] = [child for child in module.modules() if hasattr(child, "get_input_embeddings")]
        candidates = [owner.get_input_embeddings() for owner in owners]
        candidates = candidates or [child for child in module.modules() if isinstance(child, nn.Embedding)]
    weights = {child.weight for child in candidates if isinstance(child, nn.Embedding)}
    if len(weights) != 1:
        raise UserError(
            f"FGM found {len(weights)} word embeddings in {type(module).__name__}. "
            "Give the one to perturb by its path: callbacks.fgm.embedding=PATH."
        )
    (weight,) = weights
    has_adapters = any(hasattr(child, "peft_config") for child in module.modules())
    if not isinstance(weight, nn.Parameter) or not (weight.requires_grad or has_adapters):
        raise UserError("FGM needs the word embedding's gradient, but it is frozen. Unfreeze it or drop FGM.")
    return weight


@contextmanager
def logging_disabled(module: pl.LightningModule) -> Iterator[None]:
    """Make `module.log` do nothing, so that an extra pass over a batch adds no point to the logged curves."""
    vars(module)["log"] = lambda *args, **kwargs: None
    try:
        yield
    finally:
        del vars(module)["log"]


class FGM(pl.Callback):
    """After each backward pass, add the gradient of the same batch's loss under a perturbed word embedding.

    `epsilon` is the perturbation's L2 norm. `embedding` is the path of the nn.Embedding to perturb. It is needed
    only if that is neither the module's only embedding nor the one that `get_input_embeddings` returns.
    Under LoRA the embedding is frozen. Its gradient is then taken for the direction alone, and it is not trained.
    """

    def __init__(self, epsilon: NonNegative = 1.0, embedding: str | None = None) -> None:
        self.epsilon, self.embedding = epsilon, embedding
        self._gradient: Tensor | None = None
        self._step_arguments: tuple[Any, ...] = ()

    def on_train_start(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        if not pl_module.automatic_optimization:
            raise UserError("FGM needs Lightning's automatic optimisation.")
        self._weight = _word_embedding(pl_module, self.embedding)

    def on_train_batch_start(
        self, trainer: pl.Trainer, pl_module: pl.LightningModule, batch: Any, batch_idx: int
    ) -> None:
        takes_index = len(inspect.signature(pl_module.training_step).parameters) > 1
        self._step_arguments = (batch, batch_idx) if takes_index else (batch,)
        self._is_frozen = not self._weight.requires_grad
        self._weight.requires_grad_(True)

    def on_train_batch_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule, *_: Any, **__: Any) -> None:
        self._freeze_again()  # also after a step that gave no loss

    def _freeze_again(self) -> None:
        if self._is_frozen:
            self._weight.requires_grad_(False).grad = None

    def on_before_backward(self, trainer: pl.Trainer, pl_module: pl.LightningModule, loss: Tensor) -> None:
        # `.grad` also holds the earlier micro-batches' gradients; a hook sees this one's alone.
        self._hook = self._weight.register_hook(self._capture)

    def _capture(self, gradient: Tensor) -> None:
        self._gradient = gradient.detach().clone()

    def on_after_backward(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        self._hook.remove()
        gradient, self._gradient = self._gradient, None
        # The second pass runs even with no direction to go in, so that DDP's ranks stay in step.
        with self._perturbed(gradient), logging_disabled(pl_module):
            # Through the strategy, which applies autocast and DDP's wrapper.
            output: Any = trainer.strategy.training_step(*self._step_arguments)
            loss = (output if isinstance(output, Tensor) else output["loss"]) / trainer.accumulate_grad_batches
            scaler = getattr(trainer.precision_plugin, "scaler", None)
            (loss if scaler is None else scaler.scale(loss)).backward()
        self._freeze_again()

    @contextmanager
    def _perturbed(self, gradient: Tensor | None) -> Iterator[None]:
        """Add r_adv = ε g / ‖g‖ to the rows that g touches. A loss scale cancels, and an overflow gives r_adv = 0."""
        weight = self._weight.data
        if gradient is None:
            yield
            return
        if gradient.is_sparse:
            gradient = gradient.coalesce()
            rows, values = gradient.indices()[0], gradient.values()
        else:
            rows = gradient.any(dim=1).nonzero()[:, 0]
            values = gradient[rows]
        original = weight[rows]
        # In float64, where the squares of a loss-scaled gradient cannot overflow.
        direction = values / torch.linalg.vector_norm(values, dtype=torch.float64)
        weight[rows] = original + self.epsilon * direction.nan_to_num(0, 0, 0)
        try:
            yield
        finally:
            weight[rows] = original  # a copy: subtracting r_adv would leave rounding errors
