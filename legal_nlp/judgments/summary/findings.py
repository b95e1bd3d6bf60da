"""Which of the court's passages a summary quotes: its answers to the issues, and the reasons that decided the case."""

from collections.abc import Callable, Iterable
from itertools import pairwise

from legal_nlp.judgments.parser import ParsedJudgment
from legal_nlp.judgments.records import Fields
from legal_nlp.judgments.summary import passages, rules
from legal_nlp.judgments.summary.excerpts import Excerpter
from legal_nlp.judgments.summary.issues import LONGEST_QUESTION, Issue, bigram_recall, disputed_issues

PASSAGE_BUDGET, POINT_BUDGET, ANSWER_BUDGET, SENTENCING_BUDGET = 200, 160, 140, 110  # characters
FAVOURITE_BUDGET = 80  # characters, for the passage that the model makes most of
WORTH_QUOTING = 0.55  # of a passage's weight and the model's preference together
MAX_CONVICTIONS = 2
MIN_POINTS = 3  # the conclusions that are quoted, if the court has as many
SHARED_BIGRAMS = 50  # with which a passage is surely about what a party disputes
BARE_ANSWER = 50  # characters: a shorter conclusion is quoted with the passage before it


class FindingSelector:
    """Select the passages of one judgment for 【法院认定】. `preference` is how much a model makes of a span."""

    def __init__(
        self, parsed: ParsedJudgment, fields: Fields, excerpter: Excerpter, preference: Callable[[range], float]
    ) -> None:
        self.parsed, self.fields, self.doc, self.excerpter = parsed, fields, parsed.doc, excerpter
        self.statement, self.issues = disputed_issues(parsed)
        names = {party.name for party in fields.parties[:20]}
        questions = [issue.question for issue in self.issues] if self.statement else []
        reasons = list(passages.reasons(parsed, names, questions))
        if not any(passage.weight for passage in reasons):
            reasons = list(passages.verdicts(parsed)) or reasons
        facts = [passage for passage in passages.findings(parsed) if passage not in reasons]
        self.facts = [passage.span for passage in facts]
        self.reasons = [passage.span for passage in reasons if passage.weight] or [span for span, _ in reasons]
        self.weights = dict([*facts, *reasons])
        self.preferences = {span: preference(span) for span in self.weights}
        self.scores = {span: weight + self.preferences[span] for span, weight in self.weights.items()}
        # What is in dispute is what the defence says or, on review, what the appeal says.
        contested = parsed.spans("defence" if fields.instance == "一审" else "claims")
        disputed = set(pairwise("".join(map(self.doc.words, contested))))
        for span in self.reasons:
            if self.weights[span] >= passages.CONCLUSIVE:
                shared = disputed.intersection(pairwise(self.doc.words(span)))
                self.scores[span] += min(len(shared) / SHARED_BIGRAMS, 1) / 2
        self.selected: dict[range, list[range]] = {}  # each passage, and the excerpts of it that are quoted

    def _length(self) -> int:
        return sum(len(excerpt) for excerpts in self.selected.values() for excerpt in excerpts)

    def _select(self, span: range, budget: int = PASSAGE_BUDGET) -> None:
        self.selected.setdefault(span, self.excerpter.head_and_tail(span, budget))

    def _select_with_reason(self, span: range, budget: int = PASSAGE_BUDGET) -> None:
        """Select a conclusion and, unless it gives its own reason, the passage that leads up to it."""
        self._select(span, budget)
        index = self.reasons.index(span)
        reasoned = len(span) >= BARE_ANSWER and rules.GIVES_REASON.find(self.doc.words(span))
        if not reasoned and index and span.start - self.reasons[index - 1].stop <= 1:
            self._select(self.reasons[index - 1], ANSWER_BUDGET)

    def _select_best(self, spans: Iterable[range]) -> None:
        best = max(spans, key=lambda span: self.scores[span] - len(span) / (5 * PASSAGE_BUDGET), default=None)
        if best:
            self._select_with_reason(best)

    def _fill(self, spans: Iterable[range], budget: int) -> None:
        """Select whole passages, best first, while all that is selected fits the budget. None is said twice."""
        said, length = set(map(self.doc.words, self.selected)), self._length()
        for span in sorted(spans, key=lambda span: (-self.scores[span], span.start)):
            if length + len(span) <= budget and self.doc.words(span) not in said:
                self.selected[span] = [span]
                said.add(self.doc.words(span))
                length += len(span)

    def _reasons_with(self, matches: Callable[[str], object]) -> list[range]:
        return [span for span in self.reasons if matches(self.doc.words(span))]

    def _answer(self, issue: Issue) -> range | None:
        """Return the passage of the issue's discussion that concludes something in the question's own words."""
        question = self.doc.words(issue.question)
        asked = "".join(match[0][2:] for match in rules.QUESTION.finditer(question)) or question
        candidates = [span for span in self.reasons if span.stop - 1 in issue.discussion]

        def score(span: range) -> float:
            text = self.doc.words(range(max(span.start, issue.question.stop), span.stop))
            position = (span.stop - issue.discussion.start) / len(issue.discussion)
            overlap = bigram_recall(asked, text) + bigram_recall(question, text)
            return overlap + 0.4 * position + 0.2 * self.scores[span] - 0.3 * (span in self.selected)

        conclusions = [span for span in candidates if self.weights[span] and passages.concludes(self.doc.words(span))]
        return max(conclusions or candidates, key=score, default=None)

    def _select_answers(self) -> list[range]:
        """Select the court's answer to each issue, and return the excerpts that state the issues."""
        excerpts = [self.statement]
        budget = PASSAGE_BUDGET if len(self.issues) <= 2 else ANSWER_BUDGET
        for issue in self.issues:
            answer = self._answer(issue)
            if answer:
                self._select_with_reason(answer, budget)
            if answer or self.statement:
                excerpts.append(self.excerpter.head(issue.question, LONGEST_QUESTION))
        return excerpts

    def _select_chief_points(self, covered: int, criminal: bool) -> None:
        """Select the best of the other conclusions, however long. The last, and replies to a party, count extra."""
        if self.statement and covered > 1:
            return
        points = [span for span in self.reasons if self.weights[span] >= passages.CONCLUSIVE]
        points = [span for span in points if span not in self.selected and span.start >= self.statement.start]
        replies = {*self._reasons_with(rules.ARGUES.find), *self._reasons_with(rules.ANSWERS_DEFENCE.find)}
        if criminal:
            points = [span for span in points if span in replies]
        closing = points[-1:]
        points.sort(key=lambda span: -self.scores[span] - 0.3 * (span in replies) - 0.4 * (span in closing))
        wanted = MIN_POINTS + (self.fields.outcome == "changed") - covered - bool(self.statement)
        for span in points[: max(wanted, 0)]:
            self._select_with_reason(span, POINT_BUDGET)

    def select(self, budget: int, criminal: bool) -> list[range]:
        """Return the excerpts to quote. What decided the case is kept even beyond the budget."""
        if criminal:
            convictions = self._reasons_with(rules.CONVICTS.find)
            unargued = [span for span in convictions if not rules.ARGUES.find(self.doc.words(span))]
            for conviction in unargued[:MAX_CONVICTIONS] or convictions[:1]:
                self._select(conviction)
            self._select_best(self._reasons_with(rules.SENTENCING.find))
            self._fill(self._reasons_with(rules.SENTENCING.find), self._length() + SENTENCING_BUDGET)
        questions = self._select_answers()
        if self.fields.outcome in ("changed", "remanded"):
            corrections = self._reasons_with(rules.CORRECTS.find)
            self._select_best([span for span in corrections if not rules.REJECTS.find(self.doc.words(span))])
        self._select_chief_points(len(self.issues), criminal)
        if not self.selected:
            self._select_best(self.reasons)
        if not self.selected and self.facts:
            self._select(self.facts[0])
        budget = max(budget - sum(map(len, questions)), 0)
        later = [span for span in self.scores if span.start >= self.statement.start and self.weights[span]]
        favourite = max(later, key=self.preferences.__getitem__, default=None)
        if favourite and self.preferences[favourite] >= WORTH_QUOTING:
            self._fill([favourite], self._length() + FAVOURITE_BUDGET)
        self._fill((span for span in later if self.scores[span] >= WORTH_QUOTING), budget)
        self._fill((span for span in later if self.weights[span] > passages.MINOR), budget)
        return self.excerpter.merged([*questions, *(excerpt for spans in self.selected.values() for excerpt in spans)])

    def issues_first(self, runs: list[range]) -> list[range]:
        """Return the excerpts with those that precede the statement of the issues moved to the end."""
        return sorted(runs, key=lambda run: run.stop <= self.statement.start)
