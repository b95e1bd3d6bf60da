from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from legal_nlp.files import PROJECT
from legal_nlp.nn.tokenizer import Tokenizer
from legal_nlp.papers.transformer_g.drawing import node_texts, to_svg
from legal_nlp.papers.transformer_g.features import GraphFeaturizer
from legal_nlp.papers.transformer_g.graph import GraphBuilder, NodeType
from legal_nlp.papers.transformer_g.tagger import Tagger
from tests.support import multi_hop

CASE = multi_hop(["被告驾驶货车，", "货车撞坏护栏。", "护栏价值900元。"], "被告撞坏了什么？")
TOKENIZER = Tokenizer.from_characters([CASE.text, CASE.question, "甲乙丙<&"])


def letters(texts, cache, gpu):
    """A tagger for which 甲 and 乙 are words."""
    return [[(i, i + 1) for i, c in enumerate(text) if c in "甲乙"] for text in texts]


def examples(record, tagger=letters, edges="same_word", max_entities=140, max_nodes=200, max_length=64):
    graphs = GraphBuilder(tagger, edges, max_entities, max_nodes)
    return GraphFeaturizer(TOKENIZER, max_length, 8, 59, 1, False, graphs).prepare([record])


def links(example):
    return {(a, b) for a, b in example.graph.edges.T.tolist() if a < b}


def test_the_three_rules_and_the_same_word_links():
    record = multi_hop(["甲丙乙，", "丙，", "乙。"], "甲丙？")
    literal, joined, none = (examples(record, edges=edges)[0] for edges in ("literal", "same_word", "none"))
    assert node_texts(literal) == ["甲丙？", "甲", "甲丙乙，", "丙，", "乙。", "甲", "乙", "乙"]
    assert links(literal) == {(0, 1), (2, 5), (2, 6), (4, 7), (2, 3), (3, 4)}
    assert links(joined) - links(literal) == {(1, 5), (6, 7)}
    assert none.graph.edges.tolist() == [list(range(8))] * 2


@pytest.mark.parametrize("limits", [{"max_entities": 3}, {"max_nodes": 5}])
def test_a_limit_keeps_the_questions_words_first_and_counts_the_rest(limits):
    (example,) = examples(multi_hop(["乙乙乙甲"], "甲"), **limits)
    assert (node_texts(example)[3:], example.graph.cut) == (["乙", "甲"], 2)


TEXT = st.text("甲乙丙 ", max_size=14)


@given(st.lists(TEXT, max_size=6), st.text("甲乙丙 ", max_size=10), st.integers(14, 30))
def test_any_context_gives_the_graphs_that_a_plain_reading_does(sentences, question, max_length):
    every = examples(multi_hop(sentences, question), max_length=max_length)
    assert {n for e in every for n in e.graph.sentences.tolist()} == {n for n, s in enumerate(sentences) if s.strip()}
    for example in every:
        graph, texts = example.graph, node_texts(example)
        of = {kind: [i for i, value in enumerate(graph.classes) if value == kind] for kind in NodeType}
        assert all(texts[i] in sentences[n] for i, n in zip(of[NodeType.SENTENCE], graph.sentences, strict=True))
        words = of[NodeType.QUESTION_WORD] + of[NodeType.SENTENCE_WORD]
        assert [texts[i] for i in words] == [c for i in [0, *of[NodeType.SENTENCE]] for c in texts[i] if c in "甲乙"]
        expected = {(a, b) for a in words for b in words if a < b and texts[a] == texts[b]}
        expected |= {
            (a, b) for a in [0, *of[NodeType.SENTENCE]] for b in words if graph.spans[b, 0] in range(*graph.spans[a])
        }
        expected |= {(a, a + 1) for a in of[NodeType.SENTENCE][:-1]}
        both_ways = expected | {(b, a) for a, b in expected} | {(i, i) for i in range(len(texts))}
        assert sorted(map(tuple, graph.edges.T.tolist())) == sorted(both_ways)
    batch = GraphFeaturizer(TOKENIZER, max_length, 8, 59, 1, False).collate(every)
    packed = [i for row, length in zip(batch.ids.tolist(), batch.lengths, strict=True) for i in row[:length]]
    pooled = [TOKENIZER.join([packed[i] for i in part]) for part in batch.members.tensor_split(batch.offsets[1:])]
    assert pooled == [text.replace(" ", "") or "[SEP]" for example in every for text in node_texts(example)]
    assert max(batch.lengths) <= max_length


def test_the_picture_in_the_docs_is_the_graph_that_is_built():
    assert to_svg(*examples(CASE, Tagger())) == (PROJECT / "docs/papers/transformer_g.svg").read_text(encoding="utf-8")


def test_a_picture_keeps_text_as_text():
    assert "<甲&" in ElementTree.fromstring(to_svg(*examples(multi_hop(["<甲&"])))).itertext()
