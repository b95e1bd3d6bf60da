"""Reports in a real browser: Chromium from the system, driven by Playwright."""

import shutil

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import sync_playwright

from legal_nlp.data.task import Case, CaseAnswer
from legal_nlp.tables.render.highlight import marked_prediction, marked_text
from legal_nlp.tables.reproduce import reproduce
from legal_nlp.tables.spec import list_specs
from tests.support import JUDGMENT, SMALL, save_lines

MARKUP = "<img src=x onerror=alert(1)><b id='injected'>甲"
# The browser looks up no name, so its own background services reach nothing.
CLOSED = ["--host-resolver-rules=MAP * ~NOTFOUND", "--disable-background-networking", "--no-proxy-server"]


@pytest.fixture
def opened():
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, args=CLOSED) as browser:
        page, asked = browser.new_page(viewport={"width": 420, "height": 800}), []
        page.on("request", lambda request: asked.append(request.url))

        def go(path):
            page.goto(path.as_uri())
            assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
            return page

        yield go
        assert all(url.startswith(("file:", "data:")) and not url.endswith("/x") for url in asked)


def table(tmp_path, metric, rows, *overrides):
    cells = [{"row": row, "column": f"validation/{metric}"} for row in rows]
    spec = {
        "title": MARKUP,
        "panels": [{"title": "Scores", "metrics": [metric]}],
        "rows": [{"name": name, "overrides": own} for name, own in rows.items()],
        "claims": [{"text": MARKUP, "higher": cells[0], "lower": cells[1], "published": 3}],
    }
    (tmp_path / "我的 #1.yaml").write_text(yaml.safe_dump(spec))
    return reproduce(tmp_path / "我的 #1.yaml", [*SMALL, *overrides])


def test_a_readers_report_shows_users_text_as_text_with_its_marks_and_graph(tmp_path, runs, opened):
    lines = [{"text": f"{n}。{MARKUP}{JUDGMENT}", "question": f"{MARKUP}价值？", "answer": "860元"} for n in range(12)]
    rows = {MARKUP: ["model.refusal_bias=-50"], "从不回答": ["model.refusal_bias=50"]}
    mine = save_lines(tmp_path / "mine.jsonl", lines)
    made = table(tmp_path, "joint_f1", rows, "experiment=transformer_g", f"own_data={mine}")
    page = opened(runs / "tables/index.html")
    assert all(claim.text in page.inner_text("body") for spec in list_specs().values() for claim in spec.claims)
    page.get_by_role("link", name=MARKUP).click()
    page = opened(runs / "tables" / made.name / "demo/report.html")
    assert (page.title(), page.locator("#injected").count()) == (MARKUP, 0)
    assert f"{made.rows[0].metrics['validation/joint_f1'].mean:.1f} " in page.locator(".grids").first.inner_text()
    assert page.get_by_text("reference \\ predicted").count() == 1  # the other row has only spans
    side = page.locator(".example .text").first
    assert side.inner_text().endswith(MARKUP + JUDGMENT)
    assert "".join(side.locator(".reference").all_inner_texts()) == "860元"
    assert "".join(side.locator(".reference-support").all_inner_texts()) == "价值860元。"
    assert [page.locator(each).count() for each in (".interval circle", ".graph")] == [1, 1]
    assert page.get_by_alt_text("Training loss").is_visible()


def test_a_summarys_report_pairs_each_copied_run_with_its_source(tmp_path, runs, opened):
    made = table(tmp_path, "score", {"a": ["baseline=oracle"], "b": ["baseline=holding"]}, "experiment=summarizer")
    side = opened(runs / "tables" / made.name / "demo/report.html").locator(".sides > div").first
    assert side.locator("p .copy0").first.inner_text() == side.locator(".text .copy0").first.inner_text() != ""


@given(st.text("甲乙丙", min_size=1, max_size=60), st.text("甲乙丙", max_size=12), st.sampled_from(["", "谁？"]))
def test_marking_loses_no_character(text, said, question):
    case = Case("1", text, question, CaseAnswer(text[2:5], support=[range(len(text) // 2)]), CaseAnswer(said))
    assert ["".join(piece.text for piece in mark(case)) for mark in (marked_text, marked_prediction)] == [text, said]
