"""`python -m checks.claims` writes docs/claims.md from the recorded tables. A test checks that it is up to date."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from legal_nlp.files import PROJECT, write_text
from legal_nlp.tables.recorded import RESULTS
from legal_nlp.tables.render.layout import Notes, claims_grid
from legal_nlp.tables.render.markdown import markdown_block, markdown_text
from legal_nlp.tables.spec import list_specs
from legal_nlp.tables.table import Table, read_table

PAGE = PROJECT / "docs" / "claims.md"
PAPERS = {
    "cjrc": "[The CJRC reader](papers/cjrc.md)",
    "cail2020": "[TransformerG](papers/transformer_g.md)",
    "dureader": "[BERT_Att](papers/bert_att.md)",
    "summary": "[BERTSUM-XNTL](papers/summarizer.md)",
}
OPENING = """# The papers' claims

This page lists every claim that the tables test, with its [verdict](tables.md#intervals-and-verdicts):
{tally}. A difference is in points of the claim's metric, with its 95% interval, and
"published" is the difference that the paper reports.

All were measured on the `cpu` profile, with smaller models and less data than the papers had. So a verdict says whether
the effect shows at that size, and not whether the paper's score is right. Below each table are the data and
the encoder that we used, and the paper's. Its title links to the whole table, which lists every other setting that
differs.

`python -m checks.claims` writes this page from the recorded results."""


def _paper(table: Table) -> str:
    return table.name.partition("-")[0]


def _section(table: Table) -> Iterator[str]:
    yield f"\n### [{markdown_text(table.title)}](../{RESULTS.as_posix()}/{table.name}/table.md)\n"
    yield from markdown_block(claims_grid(table))
    yield ""
    here = f"{' / '.join(table.data)}. Encoder: {' / '.join(table.encoders)}. Seeds: {len(table.seeds)}."
    there = [line.partition("there it is ")[2] for line in table.differences if "there it is " in line]
    lines = [f"Here: {here}", f"The paper profile: {'. Encoder: '.join(there)}."]
    yield from markdown_block(Notes("", lines))


def page() -> str:
    tables = [read_table(PROJECT / RESULTS / name / "table.json") for name, s in list_specs().items() if s.claims]
    verdicts = Counter(claim.verdict for table in tables for claim in table.claims)
    lines = [OPENING.format(tally=", ".join(f"{count} `{name}`" for name, count in verdicts.most_common()))]
    for paper, own in groupby(sorted(tables, key=lambda table: [*PAPERS].index(_paper(table))), _paper):
        lines += [f"\n## {PAPERS[paper]}", *(line for table in own for line in _section(table))]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    write_text(PAGE, page())
