"""The court's own passages that can be quoted alone without misleading, and how much each says."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from legal_nlp.judgments.normalize import NormalizedText
from legal_nlp.judgments.parser import ParsedJudgment
from legal_nlp.judgments.rules.triggers import trigger_of
from legal_nlp.text.figures import Value, quantities

DECISIVE, CONCLUSIVE, PLAIN = 1.0, 0.6, 0.15  # a passage's weight
LONG = 120  # characters: a longer sentence of the court's own may be quoted by its parts between semicolons

_REPORTS = re.compile(
    "[辩诉所]称|(?<![简下名号])称[其，：]|辩解|抗辩|(?<!本院)(?<!审查)(?<!审理)(?<!合议庭)(?<!法院)(?<!裁判)认为|提出|所提"
    "|(?:原告|被告|上诉人|申请人|公司)[^，]{0,8}(?:主张|要求|称)"
)
_ANSWERS = re.compile(
    "本院|经查|经审[查理]|不予|予以|[不能]成立|[无有]据|依据|不符|应予|不能|未能|没有提[交供]|未提[交供]|不足|采[纳信]"
)
_BELOW_HOLDS = re.compile("(?:[一二原]审(?:法院|判决)?|原判决?|该院)(?:经审理)?认为[，：]")
_REVIEWS = re.compile("本院|经查|不当|正确|错误|有误|[不欠]妥|纠正|维持")  # the lower court, too, says 不予支持
_CONCLUDES = re.compile(
    "构成[^。]{0,30}(?:罪|侵权|违约)|综上|(?:不予|予以|应予)(?:支持|维持|纠正|准许|驳回|撤销|改判)|[不能]成立"
    "|应当?[^。，]{0,12}(?:承担|赔偿|支付|偿还|返还|给付)"
    "|违反法定程序|酌[情定]|并无不当|合法有效|无效|(?:从轻|减轻|从重)处罚"
)
_STATES_LAW = re.compile("的，|规定|是指|应当|可以|有权|受法律保护|法律保护|不得")
_OF_THIS_CASE = re.compile(
    r"本案|本院(?![^，]{0,4}认为)|[原被]告|上诉|申请人|公司|[原一二]审|原判|双方|[案涉][涉案]|某|\d(?!\d*条)|综上"
)
_ASKS = re.compile("焦点|(?:[是能应可]否|有无)[^，]*[。？]?$|问题[。：]?$|如下[。：]?$|^.{0,4}关于[^，]*。$")
_LEANS_BACK = re.compile(
    "(?:故|因此|据此|对此|所以)?，?(?:本院)?对?于?(?:[该此这]|其(?![次一二三四])|上述|前述|以上)|但|然而|否则|故|因此"
    "|所以|即|可见|且"
    "|而|本院(?:对此|予以|不予)|[^，]{0,12}(?:该项?|此项|这一|上述)"
)
_TURNS = re.compile("但|然而|不过|可是")
_SAYS_NOTHING = re.compile(
    "(?:事实|认定|查明)[^。]{0,30}(?:一致|相同|无异|属实|无误|清楚|予以确认)|如下。$|证据|[没无]有?争议"
)
_EXHIBITS = re.compile("证据|证实|证明|质证|证言|佐证|为证|在[卷案]|焦点|异议")
_SUPPOSES = re.compile("：|如果|若|[规约]定")
_PART = re.compile("(?:[^；（]|（[^（）]*+）|（)+；?")
_QUESTION = re.compile("(?:是否|应否|能否)[^，。；]*")
_DECISIVE = re.compile("(?<!是否)构成[^。，]{0,30}罪|综上")
_CITES = re.compile("(?:据此|综上(?:所述)?|故|现)?，?(?:依[照据]|根据|[按参]照)[^，]{0,30}(?:《|法第)")
_OF_PROCEDURE = re.compile("诉讼费|受理费|缺席(?:判决|审[理判])|合议庭，|简易程序")
_UPHOLDS_OR_REJECTS = re.compile("本院[^。]{0,20}(?:支持|采[纳信])")


class Passage(NamedTuple):
    place: range
    weight: float  # from 0 to 1: how much it says, as far as its wording shows


def _pieces(doc: NormalizedText, sentence: range) -> list[range]:
    words = doc.words(sentence)
    if len(sentence) <= LONG or _REPORTS.search(words) or _SUPPOSES.search(words, 8):
        return [sentence]
    return [sentence[part.start() : part.end()] for part in _PART.finditer(words)]


def _bundled(doc: NormalizedText, pieces: list[range]) -> Iterator[range]:
    """A piece stays with the one that it refers back to, and another's argument with this court's answer to it."""
    bundle, waiting, answers = range(0), 0, _ANSWERS
    for piece in pieces:
        words = doc.words(piece)
        unfinished = bundle and doc.unquoted[bundle.stop - 1] == "："
        if bundle and (waiting or unfinished or _TURNS.match(words) or _LEANS_BACK.match(words)):
            bundle = range(bundle.start, piece.stop)
        else:
            if bundle:
                yield bundle
            bundle = piece
        below = _BELOW_HOLDS.search(words)
        answers = _REVIEWS if below else answers if waiting else _ANSWERS
        reported = [below] if below else list(_REPORTS.finditer(words))
        if reported or waiting:
            answered = answers.search(words, reported[-1].start() if reported else 0)
            waiting = 0 if answered else waiting + 1
        if waiting > 4:  # never answered, so nothing shows where the party's words end
            bundle, waiting = range(0), 0
    if bundle and not waiting:
        yield bundle


def _is_whole(words: str) -> bool:
    closed = sum(map(words.count, '“”"')) % 2 == 0 and words.count("（") >= words.count("）") - 1
    return len(words) > 8 and closed and words[-1] not in "：>" and not words.startswith("为了")


def _sums(words: str) -> set[Value]:
    return {figure.value for figure in quantities(words) if figure.kind == "sum"}


def _less_statutes(judgment: ParsedJudgment, place: range) -> range:
    """A conclusion may stand in the sentence that goes on to cite them."""
    if not judgment.basis or judgment.basis.start not in place:
        return place
    words = judgment.doc.words(judgment.basis)
    cites = _CITES.search(words)
    kept = cites.start() if cites and _CONCLUDES.search(words, 2, cites.start()) else 0
    return range(place.start, judgment.basis.start + kept)


def _weight(words: str, names: set[str], awarded: set[Value]) -> float | None:
    """None for what only asks a question, and 0 for what only states the law."""
    concludes = _CONCLUDES.search(_QUESTION.sub("", words))
    if not concludes and _ASKS.search(words):
        return None
    if _STATES_LAW.search(words) and not _OF_THIS_CASE.search(words) and not any(name in words for name in names):
        return 0.0
    if (concludes and _DECISIVE.search(words)) or awarded & _sums(words):
        return DECISIVE
    return CONCLUSIVE if concludes and not _OF_PROCEDURE.search(words) else PLAIN


def reasons(judgment: ParsedJudgment) -> Iterator[Passage]:
    """Less the statutes applied. A conviction, a summing-up and the reason for a sum in the ruling weigh most."""
    doc = judgment.doc
    names = {doc.words(party.name) for party in judgment.layout.parties[:20]}
    awarded = _sums(doc.words(judgment.ruling or range(0)))
    facts_end = max((place.stop for place in judgment.spans("facts")), default=0)
    for place in judgment.spans("reasoning"):
        sentences = doc.sentences_in(_less_statutes(judgment, place))
        pieces = [piece for sentence in sentences for piece in _pieces(doc, sentence)]
        for bundle in _bundled(doc, [piece for piece in pieces if len(piece) > 4 or piece is not pieces[0]]):
            if _is_whole(words := doc.words(bundle)) and (weight := _weight(words, names, awarded)) is not None:
                # Before the facts are found, the court rules on single exhibits.
                yield Passage(bundle, min(weight, PLAIN) if place.stop < facts_end else weight)


def verdicts(judgment: ParsedJudgment) -> Iterator[Passage]:
    """For a judgment with no reasoning of its own heading: the sentences in which the court upholds or rejects."""
    doc = judgment.doc
    for place in judgment.spans("facts", "other"):
        for bundle in _bundled(doc, doc.sentences_in(place)):
            if _UPHOLDS_OR_REJECTS.search(doc.words(bundle)) and _is_whole(doc.words(bundle)):
                yield Passage(bundle, CONCLUSIVE)


def _runs_of_findings(doc: NormalizedText, place: range, finding: bool) -> list[list[range]]:
    """Sentences that follow one another, from words such as 经审理查明 up to the next exhibit or speaker."""
    runs: list[list[range]] = []
    for sentence in doc.sentences_in(place):
        cue = trigger_of(words := doc.words(sentence))
        finding = cue == "facts" or (finding and cue is None and not _EXHIBITS.search(words))
        if finding and (cue or len(words) > 4):
            if not runs or sentence.start - runs[-1][-1].stop > 1:
                runs.append([])
            runs[-1].append(sentence)
    return runs


def findings(judgment: ParsedJudgment) -> Iterator[Passage]:
    """What the court says that it found, as opposed to what the exhibits and witnesses say."""
    doc = judgment.doc
    for place in judgment.spans("facts"):
        runs = _runs_of_findings(doc, place, finding=judgment.layout.published)
        for number, bundle in enumerate(bundle for run in runs for bundle in _bundled(doc, run)):
            if _is_whole(words := doc.words(bundle)) and not _SAYS_NOTHING.search(words):
                yield Passage(bundle, CONCLUSIVE if number == 0 else 0.1)
