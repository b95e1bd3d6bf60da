import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from legal_nlp.papers.summarizer.baselines.step_matrix import StepMatrix


@settings(max_examples=20)
@given(st.integers(1, 3), st.integers(1, 4), st.integers(1, 5), st.booleans())
def test_a_recurrence_has_autograds_gradients_in_each_backward_pass(batch, width, steps, trains_start):
    torch.manual_seed(0)
    matrix = torch.randn(batch, width + 1, width, dtype=torch.float64, requires_grad=True)
    start = torch.randn(batch, width, dtype=torch.float64, requires_grad=trains_start)

    def gradients(product):
        states = [start]
        for _ in range(steps):
            states.append(product(states[-1])[:, 1:].tanh())
        inputs = [matrix, start] if trains_start else [matrix]
        return [torch.autograd.grad(states[step].sum(), inputs, retain_graph=True) for step in (-1, 1)]

    expected = gradients(lambda vectors: torch.einsum("bi,boi->bo", vectors, matrix))
    torch.testing.assert_close(gradients(StepMatrix(matrix.mT)), expected)
