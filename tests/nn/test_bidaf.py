import torch

from legal_nlp.nn.bidaf import AttentionFlow


def test_it_equals_the_equations_written_out_without_padding():
    torch.manual_seed(0)
    layer, passages, questions = AttentionFlow(3), torch.randn(2, 5, 3), torch.randn(2, 4, 3)
    lengths = torch.tensor([[5, 2], [3, 4]])
    flow = layer(passages, questions, torch.arange(5) < lengths[:, :1], torch.arange(4) < lengths[:, 1:])
    for row, (t, j) in enumerate(lengths.tolist()):
        passage, question, w = passages[row, :t], questions[row, :j], layer.similarity.flatten()
        similarity = torch.stack([torch.stack([w @ torch.cat([h, u, h * u]) for u in question]) for h in passage])
        pooled = similarity.max(dim=1).values.softmax(dim=0) @ passage
        attended = [scores.softmax(dim=0) @ question for scores in similarity]
        expected = [torch.cat([h, u, h * u, h * pooled]) for h, u in zip(passage, attended, strict=True)]
        torch.testing.assert_close(flow[row, :t], torch.stack(expected))
        assert not flow[row, t:].any()
