"""The table of transitions, which says what section a trigger opens in each section where it occurs.

The first row that applies to a sentence counts. Where none applies, the section goes on.
"""

from dataclasses import dataclass
from typing import Literal, get_args

from legal_nlp.judgments.records import SectionName
from legal_nlp.judgments.rules import body
from legal_nlp.judgments.rules.rule import Rule
from legal_nlp.judgments.rules.triggers import Trigger

# `protested` holds in a case that the prosecution brought up, so that the accused is the one who answers.
# `before_findings` holds while the defence or the court's own findings are still to come.
Flag = Literal["opens_paragraph", "protested", "before_findings"]

STAY = None
ANY_SECTION: tuple[SectionName, ...] = get_args(SectionName)
ANY_TRIGGER: tuple[Trigger, ...] = get_args(Trigger)
PLEADINGS: tuple[Literal["claims", "defence"], ...] = ("claims", "defence")


@dataclass(frozen=True)
class Transition:
    """In one of the `sections`, a sentence with one of the `triggers` opens `target`, if the conditions hold."""

    name: str
    sections: tuple[SectionName, ...]
    triggers: tuple[Trigger, ...]
    target: SectionName | None
    when: tuple[Rule | Flag, ...] = ()  # all must hold
    unless: tuple[Rule | Flag, ...] = ()  # none may hold


@dataclass(frozen=True)
class Override:
    """A sentence that has one of the `triggers` and matches the `rule` is read as if it had the `replacement`."""

    triggers: tuple[Trigger, ...]
    rule: Rule
    replacement: Trigger


_T = Transition
_FINDINGS: tuple[Trigger, ...] = ("facts", "reasoning")
_AFTER_PROCEDURE: tuple[SectionName, ...] = (*PLEADINGS, "facts", "reasoning")

FIRST_INSTANCE = (
    _T("report_finds", ANY_SECTION, ("lower_court",), "facts", when=(body.REPORT_FINDS,)),
    _T("reply_after_facts", ("facts",), ("reply",), "reasoning"),
    _T("claimant_inquires", ("claims",), ("reply",), STAY, when=("before_findings",), unless=(body.NAMES_HEARING,)),
    _T("party_finds", PLEADINGS, ("facts",), STAY, when=("before_findings",), unless=(body.NAMES_HEARING,)),
    _T("court_replies", ANY_SECTION, ("reply",), "reasoning", when=(body.COURT_SPEAKS,)),
    _T("party_asks_to_find", PLEADINGS, _FINDINGS, STAY, when=(body.ASKS_TO_FIND,)),
    _T("findings", ANY_SECTION, _FINDINGS, "facts"),
    _T("evidence", PLEADINGS, ("evidence",), "facts"),
    _T("evidence_without_pleadings", ("procedure",), ("evidence",), "facts", when=("opens_paragraph",)),
    _T("pleading_in_reasoning", ("reasoning",), PLEADINGS, STAY),
    _T("case_is_brought", ("procedure",), PLEADINGS, STAY, when=(body.BRINGS_CASE,), unless=(body.HAS_CONTENT,)),
    _T("first_claim", ("procedure",), ("claims",), "claims"),
    _T("statement_in_evidence", ("facts",), ("claims",), STAY, unless=(body.ACCUSES,)),
    _T("outsider_quoted", ("defence",), ("claims",), STAY, when=(body.OUTSIDER_SPEAKS,)),
    _T("further_claim", ANY_SECTION, ("claims",), "claims", when=(body.ANNOUNCES,), unless=(body.TAKES_UP_CLAIM,)),
    _T("late_defence", ("facts",), ("defence",), "defence", when=(body.ANSWERS,), unless=(body.TAKES_UP_CLAIM,)),
    _T("defence", ("procedure", "claims"), ("defence",), "defence"),
)


def _review(
    grounds: tuple[Trigger, ...], earlier: tuple[tuple[tuple[Trigger, ...], tuple[Rule, ...]], ...], own_voice: Rule
) -> tuple[Transition, ...]:
    """Return the table for a court that reviews another.

    Args:
        grounds: The triggers that bring the case before this court.
        earlier: The triggers that tell of an earlier instance, each with its conditions.
        own_voice: The rule by which this court speaks again, after the account of the court below.
    """
    earlier_instance = [
        row
        for triggers, when in earlier
        for row in (
            _T("lower_court_disputed", _AFTER_PROCEDURE, triggers, STAY, when=(*when, body.DISPUTES)),
            _T("lower_court_mentioned", _AFTER_PROCEDURE, triggers, STAY, when=when, unless=(body.ANNOUNCES,)),
            _T("lower_court", ANY_SECTION, triggers, "lower_court", when=when),
        )
    ]
    return (
        _T("hearing_here", ("lower_court",), ("hearing",), "procedure", when=(body.NAMES_THIS_COURT,)),
        _T("hearing", ANY_SECTION, ("hearing",), STAY),
        _T("reply_below", ("lower_court",), ("reply",), STAY),
        _T("procedure_goes_on", ("procedure",), ANY_TRIGGER, STAY, unless=(body.HAS_CONTENT, body.NAMES_LOWER_COURT)),
        _T("trial_recounted", ("procedure",), ANY_TRIGGER, STAY, when=(body.RECOUNTS_TRIAL,)),
        _T("grounds_in_reasoning", ("reasoning",), grounds, STAY),
        _T("response", ANY_SECTION, grounds, "defence", when=(body.RESPONDENT_SPEAKS,)),
        _T("appeal_in_another_case", ("lower_court",), grounds, STAY, unless=(body.THIS_APPEAL,)),
        _T("grounds", ("procedure", "lower_court", "claims"), grounds, "claims"),
        _T("further_grounds", ANY_SECTION, grounds, "claims", when=(body.GIVES_GROUNDS,)),
        _T("grounds_mentioned", ANY_SECTION, grounds, STAY),
        *earlier_instance,
        _T("own_findings", ("lower_court",), ("facts", "evidence"), "facts", when=(own_voice,)),
        _T("lower_court_goes_on", ("lower_court",), ANY_TRIGGER, STAY),
        _T("prosecutor_protests", PLEADINGS, ("prosecutor",), "claims", when=("protested",)),
        _T("prosecutor_answers", PLEADINGS, ("prosecutor",), "defence"),
        _T("appellants_counsel", ("claims",), ("defence",), STAY, when=(body.OWN_COUNSEL,), unless=("protested",)),
        _T("appellants_further_ground", ("claims",), ("defence",), STAY, when=(body.APPELLANT_ARGUES,)),
        _T("pleadings_below", ("procedure",), PLEADINGS, "lower_court", when=(body.TRIAL_ROLES,)),
        *FIRST_INSTANCE,
    )


APPEAL = (
    _T("appeal_answered", ("lower_court",), ("defence",), "defence", (body.ANSWERS_APPEAL,), (body.NAMES_TRIAL,)),
    *_review(("retrial", "appeal"), ((("lower_court",), ()),), body.APPEAL_COURT_SPEAKS),
)
APPEAL_OVERRIDES = (Override(("lower_court",), body.ANSWERS_APPEAL, "defence"),)

RETRIAL = _review(
    ("retrial",), ((("lower_court", "appeal"), ()), (ANY_TRIGGER, (body.EARLIER_APPEAL,))), body.RETRIAL_COURT_SPEAKS
)
RETRIAL_OVERRIDES = (
    Override(ANY_TRIGGER, body.SAME_COURT_ON_APPEAL, "lower_court"),
    Override(("appeal",), body.PROTEST, "retrial"),
)

# All that comes before this court takes up the case, an appeal included, is the account of the courts below.
SENTENCE_REVIEW = (
    _T("courts_below", ("procedure",), ("lower_court",), "lower_court"),
    *_review((), ((("lower_court", "appeal", "retrial"), ()),), body.REVIEW_COURT_SPEAKS),
)

COMMUTATION = (
    _T("hearing_here", ("lower_court",), ("hearing",), "procedure"),
    _T("appeal_recounted", ("lower_court",), ("reply", "evidence", "defence"), STAY),
    _T("proposal", ("lower_court",), ("claims",), "claims"),
    *FIRST_INSTANCE,
)
