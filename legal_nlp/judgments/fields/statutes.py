"""The statutes that the ruling rests on or, if it names none, those that the reasoning cites."""

from collections.abc import Iterable
from functools import lru_cache

from legal_nlp.judgments.fields.base import Extraction, Field, FieldColumn, FieldSource
from legal_nlp.judgments.kinds.base import Layout
from legal_nlp.judgments.normalize import QUOTED, NormalizedText
from legal_nlp.judgments.records import Article, Fields, Statute
from legal_nlp.judgments.rules import statutes as rules
from legal_nlp.text.citations import SHORT_NAMES, citations


@lru_cache(maxsize=1024)
def standard_title(written: str) -> str:
    """Return the one spelling of a statute's title: in full, with its issuer, and with no edition."""
    title, issuers = rules.NOISE.sub("", written), []
    while issuer := rules.ISSUER.find(title):
        issuers.append(issuer[1])
        title = title[issuer.end() :]
    if wrapped := rules.WRAPPED.find(title):
        title = wrapped[1]
    if not issuers and (law := rules.NATIONAL_LAW.find(title.replace("、", ""))):
        return _national(law[1])
    title = rules.INNER_TITLE.sub(lambda inner: f"〈{_national(inner[1])}〉", title)
    if not issuers and rules.BY_SUPREME_COURT.find(title):
        issuers = ["最高人民法院"]
    return "、".join(dict.fromkeys(issuers)) + title


def _national(law: str) -> str:
    return "中华人民共和国" + SHORT_NAMES.get(law, law)


def _cited_in(doc: NormalizedText, spans: Iterable[range]) -> Extraction:
    """Return each statute once, with its articles. Those that the quoted words of an article refer to are left out."""
    statutes: dict[str, Statute] = {}
    sources, seen = [], set()
    for span in spans:
        words = rules.QUOTATION.sub(lambda quoted: QUOTED * len(quoted[0]), doc.text[span.start : span.stop])
        for name, name_span, number, addition, start, end in citations(words):
            if not rules.IS_LAW.find(name):
                continue
            key = standard_title(name)
            if key not in statutes:
                title = span[name_span.start : name_span.stop]
                statutes[key] = Statute(key, [], *doc.locate(title))
                sources.append(FieldSource(title, rules.IS_LAW.name, key))
            article = span[start:end]
            if number is not None and (key, number, doc.words(article)) not in seen:
                seen.add((key, number, doc.words(article)))
                statutes[key].articles.append(Article(number, addition, doc.verbatim(article), *doc.locate(article)))
    return Extraction(list(statutes.values()), sources)


def _statutes(layout: Layout) -> Extraction:
    basis = _cited_in(layout.doc, layout.statute_spans())
    return basis if basis.value else _cited_in(layout.doc, layout.spans("reasoning"))


def _lines(fields: Fields) -> list[str]:
    return [f"《{law.name}》{'、'.join(article.text for article in law.articles)}" for law in fields.statutes]


STATUTES = Field("statutes", _statutes, {"statutes": FieldColumn(str, _lines)})
