"""Whose words the body of a judgment gives. A cue means different things at different points, and on appeal."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from legal_nlp.judgments.normalize import NormalizedText
from legal_nlp.judgments.records import Instance, SectionName
from legal_nlp.judgments.rules.triggers import OPENING, Cue, trigger_of

_PLEADINGS = ("claims", "defence")

# Where the reasoning starts.
_FINDS_FACTS = re.compile("(?!根据|结合|从|关于)[^。]*?(?:(?:审理|本院|审)查明(?!的)|事实如下|[如以]下事实)")
_ABOUT_EVIDENCE = re.compile("(?![^。]*(?:构成|焦点))[^。]{0,80}(?:证据|证言|真实性|关联性|证明力|采信)")
_IN_PASSING = re.compile(".+，本院认为")
_RULED = re.compile("(?:规定，?|[一原]审(?:法院)?|据此，?)(?:判决|裁定)(?:如下)?：")
_STATES_ISSUE = re.compile("[^：]{0,60}(?:本案|二审|再审)[^，：]{0,8}焦点")
_COURT_DECIDES = re.compile("经(?:本院)?审?查，|.*本院[^，]{0,6}(?:支持|采[纳信]|准许|确认)")

# At first instance.
_BRINGS_CASE = re.compile("一案|提起公诉|号起诉书|提起(?:刑事)?附带")
_HAS_CONTENT = re.compile("称|请求|理由|认为|认定|意见|为由|提出[^上抗]|查明|指控[：，]|判决[：如]|法院根据")
_ANNOUNCES = re.compile("[^，：]{0,60}(?:查明|认定|认为|事实|如下|请求|称|判决|指控|判令|诉求)[为是]?[：，]")
_REPORT_FINDS = re.compile("[^，]{0,4}法院[^，]{0,4}查明")  # a report of a case says 法院 for 本院
_ASKS_TO_FIND = re.compile("(?:未|没有|不|请求).{0,11}查明")
_TAKES_UP_CLAIM = re.compile(".{0,2}[对于]")

# On review. A party's grounds often begin by naming what the lower court did, and go on to call it wrong.
_DISPUTES = re.compile("错误|不清|不当|不足|有误|违[法反]|不符|正确|清楚|无异议|属实|依据。|不公|过[重轻高低]|矛盾")
_LOWER_SPEAKS = re.compile("[^，]*(?:查明|认为|判决)[：，]")
_NAMES_LOWER = re.compile("[原一]审(?![原被]告|自诉|附带|第三)|原判|经")
_RECOUNTS_TRIAL = re.compile("作出[^：]{0,60}(?:判决|裁定)书?[，：]认定")
_RESPONDS = re.compile("[^，：]{0,8}被(?:上诉|申请)人|[^，：]*(?:答辩|针对)")
_RESPONDS_ON_APPEAL = re.compile("被上诉人[^，]*(?:答辩|辩称)|[^，]*二审[^，]{0,4}(?:答辩|辩称)")
_OF_THE_APPEAL = re.compile("(?:本院)?二审(?!辩护人|检察员)")
_THIS_APPEAL = re.compile("称|理由|为由|请求|上诉要求|本院|宣判|提出[^上]|认为|^[上抗]诉")
_GIVES_GROUNDS = re.compile("[上抗申]诉称|再审称|：")
_LODGES_APPEAL = re.compile("上诉(?:称|请求|理由|提出)")
_FIRST_ROLES = re.compile("原告|被告|公诉机关|指控")
_OWN_VOICE = {"二审": re.compile("本院|二审|^经审理查明"), "再审": re.compile("本院|再审|^经审理查明")}


class Turn(NamedTuple):
    start: int
    name: SectionName


class Cued(NamedTuple):
    start: int
    cue: Cue
    words: str
    opens_paragraph: bool


def _announced_reasoning(cued: list[Cued], earlier_rulings: list[int]) -> int | None:
    """本院认为 is also said of single exhibits, before the facts are found, and in words copied from a lower court."""
    opinions = [each for each in cued if each.cue == "reasoning"]
    if not opinions:
        return None
    found = (each.start for each in cued if each.cue == "facts" and _FINDS_FACTS.match(each.words))
    facts = next((start for start in found if start < opinions[-1].start), -1)
    heard = max((each.start for each in cued if each.cue in ("appeal", "retrial") and each < opinions[-1]), default=0)
    below = max((start for start in earlier_rulings if start < heard), default=-1)
    later = [each for each in opinions if each.start > max(facts, below)]
    plain = [each for each in later if each.opens_paragraph and not _IN_PASSING.match(each.words)]
    if not plain or "焦点" in later[0].words:
        plain = later
    return next((each for each in plain if not _ABOUT_EVIDENCE.match(each.words)), plain[0]).start


def _unannounced_reasoning(doc: NormalizedText, rest: range, state: SectionName) -> int | None:
    """In the body's last section, where the court says no 本院认为: it states the issue, or else decides a point."""
    openings = [(each.start, doc.words(each)[: 2 * OPENING]) for each in doc.sentences_in(rest)]
    issues = (start for start, words in openings if _STATES_ISSUE.match(words))
    decisions = (start for start, words in openings[1:] if _COURT_DECIDES.match(words))
    return next(issues, None) or (None if state == "facts" else next(decisions, None))


def _at_first_instance(state: SectionName, sentence: Cued) -> SectionName:
    _, cue, words, opens_paragraph = sentence
    if cue == "lower_court":
        return "facts" if _REPORT_FINDS.match(words) else state
    if cue == "reply":
        return "reasoning" if state == "facts" or "经查" in words or "本院" in words else state
    if cue in ("facts", "reasoning"):
        return state if state in _PLEADINGS and _ASKS_TO_FIND.search("".join(words.partition("查明")[:2])) else "facts"
    if cue == "evidence":
        return "facts" if state in _PLEADINGS or (state == "procedure" and opens_paragraph) else state
    if cue not in ("claims", "defence") or state == "reasoning":
        return state
    if state == "procedure":
        return state if _BRINGS_CASE.search(words) and not _HAS_CONTENT.search(words) else cue
    if cue == "claims":
        pleads = state != "facts" or re.search("诉|指控", words[:60])
        return cue if pleads and _ANNOUNCES.match(words) and not _TAKES_UP_CLAIM.match(words) else state
    answers = re.search("辩称|辩护", words[:60]) and not _TAKES_UP_CLAIM.match(words)
    return state if state == "facts" and not answers else cue


def _after_appeal_cue(state: SectionName, words: str) -> SectionName:
    if _RESPONDS.match(words):
        return state if state == "reasoning" else "defence"
    if state == "lower_court":  # its findings may tell of an appeal in another case
        return "claims" if _THIS_APPEAL.search(words) else state
    announced = _GIVES_GROUNDS.search(words) and state != "reasoning"
    return "claims" if announced or state in ("procedure", "claims") else state


def _within_lower_court(sentence: Cued, instance: Instance) -> SectionName:
    _, cue, words, _ = sentence
    if cue == "defence" and instance == "二审" and _RESPONDS_ON_APPEAL.match(words):
        return "lower_court" if re.search("[原一]审", words[:30]) else cue
    return "facts" if cue in ("facts", "evidence") and _OWN_VOICE[instance].search(words[:40]) else "lower_court"


def _on_review(state: SectionName, sentence: Cued, instance: Instance, protested: bool) -> SectionName:
    """A case is `protested` if the prosecution brought it up, so that the accused is the one who answers."""
    _, cue, words, _ = sentence
    if cue == "hearing":
        return "procedure" if state == "lower_court" and "本院" in words else state
    if cue == "reply" and state == "lower_court":
        return state
    says_nothing = not _HAS_CONTENT.search(words) and not _NAMES_LOWER.match(words)
    if state == "procedure" and (says_nothing or _RECOUNTS_TRIAL.search(words)):
        return state
    if cue == "retrial" or (cue == "appeal" and (instance == "二审" or "抗诉" in words)):
        return _after_appeal_cue(state, words)
    if cue in ("lower_court", "appeal") or (instance == "再审" and _OF_THE_APPEAL.match(words)):
        argued = _DISPUTES.search(words[:60]) and not _LOWER_SPEAKS.match(words)
        quoted = state in (*_PLEADINGS, "facts", "reasoning") and (argued or not _ANNOUNCES.match(words))
        return state if quoted else "lower_court"
    if state == "lower_court":
        return _within_lower_court(sentence, instance)
    if cue == "prosecutor":
        return ("claims" if protested else "defence") if state in _PLEADINGS else state
    if state == "claims" and cue == "defence" and "辩护" in words[:40] and not protested:
        return state  # the appellant's own counsel
    if state == "procedure" and cue in _PLEADINGS and _FIRST_ROLES.search(words[:60]):
        return "lower_court"
    return _at_first_instance(state, sentence)


def _cued(doc: NormalizedText, body: range, instance: Instance | None) -> Iterator[Cued]:
    for sentence in doc.sentences_in(body):
        if cue := trigger_of(words := doc.words(sentence)):
            if instance == "再审" and words.startswith("本院二审"):  # the same court may have heard the appeal
                cue = "lower_court"
            elif instance == "二审" and cue == "lower_court" and _RESPONDS_ON_APPEAL.match(words):
                cue = "defence"
            yield Cued(sentence.start, cue, words[:OPENING], doc.opens_paragraph(sentence.start))


def turns(doc: NormalizedText, body: range, instance: Instance | None, state: SectionName) -> Iterator[Turn]:
    """Each change of section in the text between the parties and the ruling."""
    cued = list(_cued(doc, body, instance))
    reasoning = _announced_reasoning(
        cued, [each.start() for each in _RULED.finditer(doc.unquoted, body.start, body.stop)]
    )
    protested, since = "抗诉机关" in doc.unquoted[: body.stop], body.start
    appeals = (each.start for each in cued if each.cue == "appeal" and _LODGES_APPEAL.search(each.words))
    appealed = next(appeals, 0) if instance == "二审" else 0
    for sentence in cued:
        if state == "lower_court" and sentence.cue == "facts" and sentence.start < appealed < (reasoning or body.stop):
            continue  # copied from the lower court, with its 本院
        if sentence.start == reasoning:
            yield Turn(sentence.start, "reasoning")
            return
        if instance == "二审" or instance == "再审":
            following = _on_review(state, sentence, instance, protested)
        else:
            following = _at_first_instance(state, sentence)
        if following != state:
            yield Turn(since := sentence.start, state := following)
        elif state == "procedure" and sentence.words.endswith(("审理终结。", "审查终结。")):
            yield Turn(since := sentence.start + len(sentence.words), "other")  # unless a cue says whose it is
    if state in ("reasoning", "lower_court"):  # a lower court's 本院 may have been copied as it stood
        return
    if start := _unannounced_reasoning(doc, range(since, body.stop), state):
        yield Turn(start, "reasoning")
