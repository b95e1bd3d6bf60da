"""Section 2.1.1: the graph of a window's question, sentences, nouns and verbs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from legal_nlp.papers.transformer_g.tagger import Tagger, Words
from legal_nlp.papers.transformer_g.windows import MARKS, Asked, Ints, Window
from legal_nlp.text.windows import Tokens

Edges = Literal["same_word", "literal", "none"]


class Node(IntEnum):
    """The five classes of equation 4. A graph gives every sentence SENTENCE; only targets have SUPPORT."""

    QUESTION = 0
    QUESTION_WORD = 1
    SENTENCE = 2
    SUPPORT = 3
    SENTENCE_WORD = 4


@dataclass(frozen=True, slots=True)
class Graph:
    """The nodes stand in the order question, its words, the sentences, their words."""

    spans: Ints  # (nodes, 2): the input positions that each node pools, the end exclusive
    classes: Ints  # (nodes,)
    sentences: Ints  # the sentence nodes' numbers in the document
    edges: Ints  # (2, edges): the paper's G_s, in both directions, and from each node to itself
    cut: int = 0  # words that the limits left out


class Mentions(NamedTuple):
    spans: Ints  # (words, 2), in tokens
    names: Ints  # (words,): equal for equal words


NO_MENTIONS = Mentions(np.zeros((0, 2), np.int64), np.zeros(0, np.int64))


def _mentions(parts: Sequence[str], words: Iterator[Words], tokens: Tokens, names: dict[str, int]) -> Mentions:
    """`tokens` are those of the joined `parts`, and `words` gives each part's."""
    found, offset = [], 0
    for part, own in zip(parts, words, strict=False):
        found += [(offset + a, offset + b, names.setdefault(part[a:b].casefold(), len(names))) for a, b in own]
        offset += len(part)
    starts, ends, named = np.array(found, dtype=np.int64).reshape(-1, 3).T
    spans = np.stack([np.searchsorted(tokens.ends, starts, "right"), np.searchsorted(tokens.starts, ends)], axis=1)
    kept = spans[:, 1] > spans[:, 0]
    return Mentions(spans[kept], named[kept])


def _within(mentions: Mentions, held: range) -> Mentions:
    part = slice(
        np.searchsorted(mentions.spans[:, 0], held.start), np.searchsorted(mentions.spans[:, 1], held.stop + 1)
    )
    return Mentions(mentions.spans[part], mentions.names[part])


def _links(owners: Ints, words: Ints, names: Ints, sentences: Ints, edges: Edges) -> list[Ints]:
    """Pairs of nodes as (2, pairs), each pair once."""
    if edges == "none":
        return []
    # The paper's rules 1 and 2, which join a word to its question or sentence, and rule 3.
    links = [np.stack([owners, words]), np.stack([sentences[:-1], sentences[1:]])]
    if edges == "same_word":
        links.append(words[np.stack(np.nonzero(np.triu(names[:, None] == names[None], 1)))])
    return links


@dataclass(frozen=True)
class GraphBuilder:
    tagger: Tagger | None = None  # None: the question and the sentences alone
    edges: Edges = "none"
    max_entities: int = 0
    max_nodes: int = 0

    def _graph(self, window: Window, asked: Mentions, said: Mentions) -> Graph:
        numbers, sentence_spans = window.sentences()
        said = _within(said, window.held)
        room = max(min(self.max_entities, self.max_nodes - 1 - len(numbers)), 0)
        count = min(len(asked.names), room)
        # The question's words come first, then the text's that repeat one, then the rest in their order.
        kept = np.sort(np.argsort(~np.isin(said.names, asked.names), kind="stable")[: room - count])
        word_spans = said.spans[kept] + window.shift
        question = [[MARKS, MARKS + max(len(window.asked.question), 1)]]  # an empty one pools its [SEP]
        spans = np.concatenate([question, asked.spans[:count] + MARKS, sentence_spans, word_spans])
        in_order = [Node.QUESTION, Node.QUESTION_WORD, Node.SENTENCE, Node.SENTENCE_WORD]
        classes = np.repeat(in_order, [1, count, len(numbers), len(kept)])
        nodes = np.arange(len(spans))
        sentences = nodes[classes == Node.SENTENCE]
        words = nodes[(classes == Node.QUESTION_WORD) | (classes == Node.SENTENCE_WORD)]
        homes = sentences[np.searchsorted(sentence_spans[:, 0], word_spans[:, 0], "right") - 1]
        names = np.concatenate([asked.names[:count], said.names[kept]])
        links = _links(np.pad(homes, (count, 0)), words, names, sentences, self.edges)
        edges = np.concatenate([np.stack([nodes, nodes]), *links, *(pairs[::-1] for pairs in links)], axis=1)
        return Graph(spans, classes, numbers, edges, len(asked.names) + len(said.names) - len(words))

    def __call__(self, windows: Sequence[Window], cache: Path | None = None, gpu: int | None = None) -> list[Graph]:
        if self.tagger is None:
            return [self._graph(window, NO_MENTIONS, NO_MENTIONS) for window in windows]
        every = list(dict.fromkeys(window.asked for window in windows))
        texts = [text for asked in every for text in (asked.record.question, *asked.record.sentences)]
        words = iter(self.tagger(texts, cache, gpu))
        mentions: dict[Asked, tuple[Mentions, Mentions]] = {}
        for asked in every:
            names: dict[str, int] = {}
            mentions[asked] = (
                _mentions([asked.record.question], words, asked.question, names),
                _mentions(asked.record.sentences, words, asked.passage, names),
            )
        return [self._graph(window, *mentions[window.asked]) for window in windows]
