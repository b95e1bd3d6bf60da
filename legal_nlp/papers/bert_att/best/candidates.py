"""Every run of sentences in a question's documents, with the features by which `RunPicker` chooses one."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from legal_nlp.data.dureader import Question
from legal_nlp.text.cleaning import clean
from legal_nlp.text.sentences import sentence_ranges

LONGEST_SENTENCE = 120  # characters
MOST_SENTENCES = 16  # in a run
_NUMBERED = re.compile(r"[(（第]?[\d一二三四五六七八九十]{1,2}[、.．)）:：步]|首先|其次|然后|最后|方法|步骤")
_FIRST = re.compile(r"[(（第]?[1一][、.．)）:：步]|首先")
_ASKS = re.compile(r"[?？]|请问|求助|怎么|如何|什么|吗")
_CHATS = re.compile(r"希望|谢谢|采纳|小编|大家|您好|你好|欢迎|下面|我")
_QUANTITY = re.compile(r"多少|多久|多长|多大|几|时间|时候|价格")

Floats = NDArray[np.float32]


class Sentence(NamedTuple):
    document: int
    start: int  # in the cleaned document
    end: int


@dataclass(frozen=True)
class Candidates:
    question_id: str
    pages: list[str]
    sentences: list[Sentence]
    features: Floats  # (sentences, SENTENCE_FEATURES)
    bounds: NDArray[np.int64]  # (runs, 2): the first and the last sentence
    length_features: Floats  # (runs, RUN_FEATURES)
    scores: Floats | None = None  # (runs,): ROUGE-L, from 0 to 1

    def __len__(self) -> int:
        return len(self.bounds)

    def span(self, run: int) -> Sentence:
        first, last = (self.sentences[number] for number in self.bounds[run])
        return Sentence(first.document, first.start, last.end)

    def text(self, run: int) -> str:
        document, start, end = self.span(run)
        return self.pages[document][start:end]


def _grams(text: str, size: int) -> set[str]:
    letters = "".join(filter(str.isalnum, text.lower()))
    return {letters[i : i + size] for i in range(len(letters) - size + 1)}


def _share(part: set[str], whole: set[str]) -> float:
    return len(part & whole) / max(len(whole), 1)


def _page_features(question: Question, number: int, page: str) -> list[float]:
    question_grams, title = _grams(question.question, 1), _grams(question.documents[number].title, 1)
    return [
        math.log1p(number),
        number == 0,
        _share(title, question_grams),
        _share(question_grams, title),
        _share(_grams(page, 2), _grams(question.question, 2)),
        math.log(len(page) / 400) / 2,
    ]


def _sentence_features(
    question_grams: set[str], page: str, start: int, end: int, pages_with: list[Counter[str]]
) -> list[float]:
    text = page[start:end]
    pairs = _grams(text, 2)
    agreement = []  # how much of what it adds to the question the other documents say too
    for size, counts in zip((2, 4), pages_with, strict=True):
        added = _grams(text, size) - question_grams
        agreement.append(sum(math.log(counts[gram]) for gram in added if counts[gram]) / (len(added) + 2))
    return [
        *agreement,
        _share(pairs, question_grams),
        _share(question_grams, pairs),
        math.log(len(text) / 20) / 2,
        math.log1p(start / 50) / 2,
        start == 0,
        end == len(page),
        page[start - 1 : start] in "\n",
        page[end : end + 1] in "\n",
        text[-1] == "。",
        text[-1] in ":：",
        bool(_NUMBERED.match(text)),
        bool(_FIRST.match(text)),
        bool(_ASKS.search(text)),
        bool(_CHATS.search(text)),
        any(map(str.isdigit, text)),
        sum(map(str.isascii, text)) / len(text),
    ]


SENTENCE_FEATURES, RUN_FEATURES = 24, 8


def _length_features(question: Question, lengths: NDArray[np.int64]) -> Floats:
    """Return each run's log length and its square, crossed with the type of question."""
    size = np.log(lengths / 80)
    kinds = [1, question.kind == "entity", question.kind == "yes_no", bool(_QUANTITY.search(question.question))]
    return np.concatenate([np.outer(size, kinds), np.outer(size**2, kinds)], axis=1, dtype=np.float32)


def find_candidates(question: Question, longest: int) -> Candidates:
    """Return every run of sentences of up to `longest` characters, with its features."""
    pages, question_grams = [clean(document.text) for document in question.documents], _grams(question.question, 2)
    pages_with = [Counter(gram for page in pages for gram in _grams(page, size)) for size in (2, 4)]
    sentences: list[Sentence] = []
    features, bounds = [], []
    for number, page in enumerate(pages):
        spans = sentence_ranges(page, min(LONGEST_SENTENCE, longest))
        shared = _page_features(question, number, page) if spans else []
        for first, sentence in enumerate(spans):
            reach = sum(later.stop - sentence.start <= longest for later in spans[first : first + MOST_SENTENCES])
            bounds += [(len(sentences), len(sentences) + more) for more in range(reach)]
            sentences.append(Sentence(number, sentence.start, sentence.stop))
            features.append(
                [*shared, *_sentence_features(question_grams, page, sentence.start, sentence.stop, pages_with)]
            )
    lengths = np.array([sentences[last].end - sentences[first].start for first, last in bounds])
    table, length_features = np.array(features, np.float32), _length_features(question, lengths)
    return Candidates(str(question.question_id), pages, sentences, table, np.array(bounds), length_features)
