import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from legal_nlp.nn import unilm
from legal_nlp.nn.sources import FromScratch

shapes = st.lists(st.tuples(st.integers(1, 6), st.integers(1, 5)), min_size=1, max_size=3)  # source, target


@pytest.fixture(scope="module")
def encoder():
    torch.manual_seed(0)
    return FromScratch(width=16).build(["甲乙丙丁戊己"]).double().eval()


def batch(lengths):
    positions = torch.arange(max(map(sum, lengths)))
    source, whole = (torch.tensor(column)[:, None] for column in zip(*[(s, s + t) for s, t in lengths], strict=True))
    ids = torch.randint(5, 10, (len(lengths), len(positions)), generator=torch.Generator().manual_seed(0))
    return ids, ((positions >= source) & (positions < whole)).long(), positions < whole


@settings(max_examples=20)
@given(shapes)
def test_it_equals_transformers_under_a_mask_written_out(encoder, lengths):
    ids, segments, real = batch(lengths)
    hidden, _ = unilm.encode(encoder, ids, segments, real)
    for row, (source, target) in enumerate(lengths):
        size = source + target
        additive = [[0 if key < source or key <= query else -1e9 for key in range(size)] for query in range(size)]
        inputs = {"input_ids": ids[None, row, :size], "token_type_ids": segments[None, row, :size]}
        expected = encoder.transformer(
            **inputs, attention_mask=torch.tensor(additive).double()[None, None]
        ).last_hidden_state
        torch.testing.assert_close(hidden[row, :size], expected[0])


@settings(max_examples=20)
@given(shapes, st.integers(0, 4))
def test_no_position_sees_a_later_target_token(encoder, lengths, offset):
    ids, segments, real = batch(lengths)
    (source, target), other = lengths[0], ids.clone()
    changed = source + offset % target
    other[0, changed] = 10
    before, after = (unilm.encode(encoder, tokens, segments, real)[0][0] for tokens in (ids, other))
    moved = (before != after).any(dim=-1)[: source + target]
    assert moved.tolist() == [position >= changed for position in range(source + target)]


@pytest.mark.parametrize("fast", [True, False])
def test_a_step_after_two_caches_equals_reading_all_at_once(encoder, fast, monkeypatch):
    monkeypatch.setattr(encoder, "fast", fast)
    ids, segments, real = batch([(3, 3), (3, 3)])
    real[0, 2] = False
    expected, whole = unilm.encode(encoder, ids, segments, real)
    parts = [slice(0, 3), slice(3, 5)]
    caches = [unilm.Cache(real[:, part], [pair[..., part, :] for pair in whole.keys_values]) for part in parts]
    hidden, new = unilm.step(encoder, ids[:, 5:], torch.full((2, 1), 5), caches)
    torch.testing.assert_close(hidden, expected[:, 5])
    torch.testing.assert_close(new[:, -1].transpose(0, 1), whole.keys_values[-1][..., 5, :])
