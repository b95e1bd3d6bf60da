"""A matrix by which a recurrent decoder multiplies a vector at every step, as its attention does.

Autograd would write a gradient of the matrix's full size at each step, and that would take most of a fit's time. Here
each step keeps only its two vectors, and one matrix product gives the gradient of all the steps.
"""

from typing import Any

import torch
from torch import Tensor

_Factors = dict[int, tuple[Tensor, Tensor]]  # by step: its vectors, and the gradient of its product


class _MatrixGradient(torch.autograd.Function):
    """Stands for the matrix in the graph. Every step reads its output, so its backward pass comes after theirs."""

    @staticmethod
    def forward(ctx: Any, matrix: Tensor, factors: _Factors) -> Tensor:
        ctx.factors = factors
        return matrix.new_zeros(())

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, _: Tensor) -> tuple[Tensor, None]:
        vectors, d_products = (torch.stack(steps, dim=1) for steps in zip(*ctx.factors.values(), strict=True))
        ctx.factors.clear()
        with torch.autocast(vectors.device.type, enabled=False):
            return vectors.mT @ d_products, None


class _StepProduct(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, vectors: Tensor, stand_in: Tensor, matrix: Tensor, transposed: Tensor, factors: _Factors, step: int
    ) -> Tensor:
        ctx.save_for_backward(vectors, stand_in, transposed)
        ctx.factors, ctx.step = factors, step
        return (vectors[:, None] @ matrix)[:, 0]

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, d_product: Tensor) -> tuple[Tensor | None, ...]:
        vectors, stand_in, transposed = ctx.saved_tensors
        ctx.factors[ctx.step] = (vectors.detach(), d_product)
        with torch.autocast(vectors.device.type, enabled=False):
            return (d_product[:, None] @ transposed)[:, 0], torch.zeros_like(stand_in), None, None, None, None


class StepMatrix:
    """A (batch, inputs, outputs) matrix. Call it on (batch, inputs) vectors for their (batch, outputs) products."""

    def __init__(self, matrix: Tensor) -> None:
        self.matrix, self.steps = matrix.contiguous(), 0  # a CPU is several times slower on a transposed view
        self.factors: _Factors = {}
        if self.matrix.requires_grad:
            self.stand_in = _MatrixGradient.apply(self.matrix, self.factors)
            self.transposed = matrix.detach().mT.contiguous()

    def __call__(self, vectors: Tensor) -> Tensor:
        if not self.matrix.requires_grad:
            return (vectors[:, None] @ self.matrix)[:, 0]
        self.steps += 1
        matrices = self.matrix.detach(), self.transposed
        return _StepProduct.apply(vectors, self.stand_in, *matrices, self.factors, self.steps)

    def rows(self, index: Tensor) -> "StepMatrix":
        return StepMatrix(self.matrix[index])
