"""The lawyers in the list of parties. One who acts for several parties is listed for each."""

from bisect import bisect_left
from collections.abc import Sequence

from legal_nlp.judgments.fields.base import Extraction, Field, FieldColumn, FieldSource
from legal_nlp.judgments.kinds.base import Layout
from legal_nlp.judgments.records import Fields, Lawyer
from legal_nlp.judgments.rules import people as rules
from legal_nlp.judgments.segment.parties import PartyEntry
from legal_nlp.text.numerals import whole

_MOST_CLIENTS = 200


def _clients(layout: Layout, lead: str, above: Sequence[PartyEntry]) -> Sequence[str | None]:
    """Return whom a lawyer acts for: those that the words before 代理人 name or count, or else the party above."""
    doc = layout.doc
    if named := [mention.names[0] for mention in layout.party_index.by_name(lead)]:
        return named
    shared = list(rules.SHARED.finditer(lead))
    count = next((whole(match["count"]) for match in shared if match["count"]), None)
    if count is None:
        standing = [doc.words(entry.role).partition("（")[0] for entry in reversed(above)]
        count = next((n for n, own in enumerate(standing) if own != standing[0]), len(above)) if shared else 1
    return [doc.written(entry.name) for entry in above[-count:]] or [None]


def _lawyers(layout: Layout) -> Extraction:
    doc, sources = layout.doc, []
    lawyers: list[Lawyer] = []
    for section in layout.spans("parties"):
        if "律师" not in doc.words(section):
            continue
        for sentence in doc.iter_sentences(section):
            position = sentence.start
            while match := rules.REPRESENTATIVE.find(doc.text, position, sentence.stop):
                position = match.end()
                index = bisect_left(layout.parties, match.start("names"), key=lambda entry: entry.name.start)
                clients = _clients(layout, match["lead"], layout.parties[max(index - _MOST_CLIENTS, 0) : index])
                firm = doc.written(range(*match.span("firm")))
                for span in doc.split(range(*match.span("names")), "、"):
                    lawyers += (Lawyer(doc.written(span), firm, name, *doc.locate(span)) for name in clients)
                    sources.append(FieldSource(span, rules.REPRESENTATIVE.name))
    return Extraction(lawyers, sources)


def _lines(fields: Fields) -> list[str]:
    clients: dict[tuple[str, str | None], list[str]] = {}
    for lawyer in fields.lawyers:
        clients.setdefault((lawyer.name, lawyer.firm), []).append(lawyer.party or "?")
    return [f"{name} ({firm}) for {'、'.join(parties)}" for (name, firm), parties in clients.items()]


LAWYERS = Field("lawyers", _lawyers, {"lawyers": FieldColumn(str, _lines)})
