"""Section 2.1.1: the graph of a window's question, sentences, nouns and verbs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from legal_nlp.papers.batching import Ids
from legal_nlp.papers.transformer_g.tagger import Tagger, Words
from legal_nlp.papers.transformer_g.windows import MARKS, SentenceWindow, TokenizedQuestion
from legal_nlp.text.windows import Tokens

Edges = Literal["same_word", "literal", "none"]


class NodeType(IntEnum):
    """The five classes of equation 4. A graph gives every sentence SENTENCE; only targets have SUPPORT."""

    QUESTION = 0
    QUESTION_WORD = 1
    SENTENCE = 2
    SUPPORT = 3
    SENTENCE_WORD = 4


@dataclass(frozen=True, slots=True)
class Graph:
    """A window's graph. Its nodes are in the order: the question, its words, the sentences, their words."""

    spans: Ids  # (nodes, 2): the input positions that each node pools, the end exclusive
    classes: Ids  # (nodes,)
    sentences: Ids  # the sentence nodes' numbers in the document
    edges: Ids  # (2, edges): the paper's G_s, in both directions, and from each node to itself
    cut: int = 0  # words that the limits left out


class Mentions(NamedTuple):
    spans: Ids  # (words, 2), in tokens
    names: Ids  # (words,): equal for equal words


NO_MENTIONS = Mentions(np.zeros((0, 2), np.int64), np.zeros(0, np.int64))


def _mentions(parts: Sequence[str], words: Iterator[Words], tokens: Tokens, names: dict[str, int]) -> Mentions:
    """Locate the tagged words in tokens. `tokens` are those of the joined `parts`, and `words` has each part's."""
    rows, offset = [], 0
    for part, part_words in zip(parts, words, strict=False):
        for start, end in part_words:
            rows.append((offset + start, offset + end, names.setdefault(part[start:end].casefold(), len(names))))
        offset += len(part)
    starts, ends, named = np.array(rows, dtype=np.int64).reshape(-1, 3).T
    spans = np.stack([np.searchsorted(tokens.ends, starts, "right"), np.searchsorted(tokens.starts, ends)], axis=1)
    kept = spans[:, 1] > spans[:, 0]
    return Mentions(spans[kept], named[kept])


def _within(mentions: Mentions, token_span: range) -> Mentions:
    part = slice(
        np.searchsorted(mentions.spans[:, 0], token_span.start),
        np.searchsorted(mentions.spans[:, 1], token_span.stop + 1),
    )
    return Mentions(mentions.spans[part], mentions.names[part])


def _edges(owners: Ids, words: Ids, names: Ids, sentences: Ids, edges: Edges) -> list[Ids]:
    """Return the undirected edges as arrays of (2, pairs), with each pair once."""
    if edges == "none":
        return []
    # The paper's rules 1 and 2, which join a word to its question or sentence, and rule 3.
    links = [np.stack([owners, words]), np.stack([sentences[:-1], sentences[1:]])]
    if edges == "same_word":
        links.append(words[np.stack(np.nonzero(np.triu(names[:, None] == names[None], 1)))])
    return links


@dataclass(frozen=True)
class GraphBuilder:
    """Tags the windows' text, and builds a graph for each window."""

    tagger: Tagger | None = None  # None: the question and the sentences alone
    edges: Edges = "none"
    max_entities: int = 0
    max_nodes: int = 0

    def _graph(self, window: SentenceWindow, in_question: Mentions, in_passage: Mentions) -> Graph:
        numbers, sentence_spans = window.sentences()
        in_passage = _within(in_passage, window.token_span)
        room = max(min(self.max_entities, self.max_nodes - 1 - len(numbers)), 0)
        count = min(len(in_question.names), room)
        # The question's words come first, then the text's that repeat one, then the rest in their order.
        kept = np.sort(np.argsort(~np.isin(in_passage.names, in_question.names), kind="stable")[: room - count])
        word_spans = in_passage.spans[kept] + window.offset
        question = [[MARKS, MARKS + max(len(window.question_ids), 1)]]  # an empty one pools its [SEP]
        spans = np.concatenate([question, in_question.spans[:count] + MARKS, sentence_spans, word_spans])
        in_order = [NodeType.QUESTION, NodeType.QUESTION_WORD, NodeType.SENTENCE, NodeType.SENTENCE_WORD]
        classes = np.repeat(in_order, [1, count, len(numbers), len(kept)])
        nodes = np.arange(len(spans))
        sentences = nodes[classes == NodeType.SENTENCE]
        words = nodes[(classes == NodeType.QUESTION_WORD) | (classes == NodeType.SENTENCE_WORD)]
        sentence_of_word = sentences[np.searchsorted(sentence_spans[:, 0], word_spans[:, 0], "right") - 1]
        names = np.concatenate([in_question.names[:count], in_passage.names[kept]])
        links = _edges(np.pad(sentence_of_word, (count, 0)), words, names, sentences, self.edges)
        edges = np.concatenate([np.stack([nodes, nodes]), *links, *(pairs[::-1] for pairs in links)], axis=1)
        return Graph(spans, classes, numbers, edges, len(in_question.names) + len(in_passage.names) - len(words))

    def __call__(
        self, windows: Sequence[SentenceWindow], cache: Path | None = None, gpu: int | None = None
    ) -> list[Graph]:
        if self.tagger is None:
            return [self._graph(window, NO_MENTIONS, NO_MENTIONS) for window in windows]
        sources = list(dict.fromkeys(window.source for window in windows))
        texts = [text for source in sources for text in (source.record.question, *source.record.sentences)]
        words = iter(self.tagger(texts, cache, gpu))
        mentions: dict[TokenizedQuestion, tuple[Mentions, Mentions]] = {}
        for source in sources:
            names: dict[str, int] = {}
            mentions[source] = (
                _mentions([source.record.question], words, source.question, names),
                _mentions(source.record.sentences, words, source.passage, names),
            )
        return [self._graph(window, *mentions[window.source]) for window in windows]
