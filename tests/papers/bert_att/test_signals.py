from itertools import pairwise

import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from legal_nlp.papers.bert_att.best.signals import match_levels
from tests.support import BERT_ATT, built, web_question

tokens = st.lists(st.integers(0, 4), min_size=1, max_size=8)


@given(tokens, tokens)
def test_a_token_is_marked_once_alone_and_twice_in_one_of_the_questions_pairs(question, passage):
    pairs = set(pairwise(question))
    expected = [
        (token in question) + any(pair in pairs for pair in pairwise(passage[max(at - 1, 0) : at + 2]))
        for at, token in enumerate(passage)
    ]
    assert match_levels(np.array(question), np.array(passage)).tolist() == expected


def test_only_with_its_signals_can_it_tell_a_page_from_its_copy_at_a_lower_rank():
    asked = web_question(["书店在云溪镇。"], [" "], ["书店在云溪镇。"], text="书店在哪里")
    plain, signalled = (built(*BERT_ATT, f"model.signals={on}")[1].eval() for on in (False, True))
    batch = plain.collate(plain.prepare([asked]))
    torch.testing.assert_close(signalled(batch), plain(batch))  # they start at zero
    signalled.signals.ranks.data[2] = 1
    first, third = signalled(batch)
    torch.testing.assert_close(first, plain(batch)[1])
    assert not torch.allclose(first, third)
