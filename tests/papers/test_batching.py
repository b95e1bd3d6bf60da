from hypothesis import given
from hypothesis import strategies as st

from legal_nlp.papers.batching import by_length, shuffled


@given(st.integers(1, 50), st.integers(1, 9), st.integers(0, 5))
def test_an_epoch_has_every_example_once(count, batch_size, epoch):
    batches = shuffled(count, batch_size, 0, epoch)
    assert sorted(index for batch in batches for index in batch) == list(range(count))
    assert all(len(batch) == batch_size for batch in batches[:-1])


def test_the_order_depends_on_the_seed_and_the_epoch_alone():
    orders = [str(shuffled(30, 4, seed, epoch)) for seed, epoch in [(0, 0), (0, 1), (1, 0), (0, 0)]]
    assert len(set(orders)) == 3
    assert orders[0] == orders[3]


@given(st.lists(st.integers(1, 40)), st.integers(1, 100))
def test_prediction_batches_hold_every_example_within_the_budget(lengths, budget):
    batches = by_length(lengths, budget)
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    assert all(len(batch) == 1 or len(batch) * max(lengths[i] for i in batch) <= budget for batch in batches)
