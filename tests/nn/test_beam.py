import torch
from hypothesis import given
from hypothesis import strategies as st

from legal_nlp.nn.beam import beam_search

END, VOCABULARY = 0, 4


def scores(model, prefix):
    generator = torch.Generator().manual_seed(hash((model, *prefix)) % 2**32)
    return (2 * torch.randn(VOCABULARY, generator=generator, dtype=torch.float64)).log_softmax(dim=0)


def one_by_one(model, width, max_length):
    beam = [(0.0, ())]
    for _ in range(max_length):
        grown = [entry for entry in beam if END in entry[1]]
        for score, prefix in (entry for entry in beam if END not in entry[1]):
            grown += [(score + more, (*prefix, token)) for token, more in enumerate(scores(model, prefix).tolist())]
        beam = sorted(grown, reverse=True)[:width]
    return [token for token in beam[0][1] if token != END]


@given(st.lists(st.integers(0, 999), min_size=1, max_size=3), st.integers(1, 6), st.integers(1, 5))
def test_a_batch_gives_what_a_plain_beam_search_gives_each_row(models, width, max_length):
    rows = [(model, ()) for model in models]

    def advance(parents, tokens):
        rows[:] = [(rows[p][0], (*rows[p][1], t)) for p, t in zip(parents.tolist(), tokens.tolist(), strict=True)]
        return torch.stack([scores(*row) for row in rows])

    found = beam_search(torch.stack([scores(*row) for row in rows]), advance, width, max_length, END)
    assert found == [one_by_one(model, width, max_length) for model in models]
