"""The page of `--html` in a real browser: Chromium from the system, driven by Playwright."""

import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from legal_nlp.cli import main
from tests.documents.files import delimited
from tests.inference.test_batch import LOAN
from tests.tables.test_report import CLOSED

MARKUP = "</script><!--<img src=x onerror=alert(1)><b id='injected'>$style𠮷"


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, args=CLOSED) as launched:
        yield launched


@pytest.fixture
def review(browser, tmp_path, monkeypatch):
    """Runs a command with `--html`, and opens its page, which may request nothing and log no error."""
    monkeypatch.chdir(tmp_path)
    page, events = browser.new_page(), []
    page.on("request", lambda request: events.append(request.url))
    page.on("pageerror", events.append)
    page.on("console", lambda message: events.append(message.text))

    def run_and_open(*line):
        main([*line, "--html", "out.html"])
        page.goto((tmp_path / "out.html").as_uri())
        return page

    yield run_and_open
    page.close()
    assert events == [(tmp_path / "out.html").as_uri()]


def column(page, name):
    index = page.locator("th").all_text_contents().index(name)
    return page.locator(f"tbody td:nth-child({index + 1})").all_text_contents()


def test_doubtful_rows_come_first_and_the_table_is_filtered_and_sorted(review):
    texts = [LOAN.replace("158000", "900"), LOAN.replace("158000", "10000") + "\ufffd", "{'broken", LOAN]
    Path("a.csv").write_bytes(delimited([["id", "全文"], *zip("abcd", texts, strict=True)]))
    page = review("extract", "a.csv", "--rows", "awards")
    assert column(page, "id") == ["c", "b", "a", "d"]
    page.click("th >> text=value")
    assert column(page, "value") == ["900", "10000", "158000", ""]
    page.click("th >> text=value")
    assert column(page, "value") == ["158000", "10000", "900", ""]
    page.fill("#filter", "韩某梅 158000")
    assert (column(page, "id"), page.text_content("#count")) == (["d"], "1 of 4 rows, 0 doubtful")
    page.select_option("#column", label="in id")
    page.fill("#filter", "b")
    assert column(page, "id") == ["b"]
    page.fill("#filter", "")
    page.check("#doubtful")
    assert column(page, "id") == ["b", "c"]


def test_a_click_shows_the_whole_judgment_with_its_marks_and_users_text_stays_text(review, capsys):
    text = LOAN.replace("住白鹭县", f"住{MARKUP}县", 1)
    Path("<b id='injected'>.txt").write_text(text, encoding="utf-8")
    page = review("extract", ".", "--json")
    record = json.loads(capsys.readouterr().out)
    page.click("tbody tr")
    assert "".join(page.locator("#judgment p").all_text_contents()) == text
    assert page.locator("#judgment h3").count() == len(record["sections"])
    assert page.locator("#injected, img").count() == 0
    page.click("#legend >> text=awards")
    award = record["awards"][0]  # it lies after a character that takes two of JavaScript's units
    assert "".join(page.locator("mark.current").all_text_contents()) == text[award["start"] : award["end"]]
    page.keyboard.press("Escape")
    assert page.is_hidden("#panel")


def test_an_answer_is_marked_within_its_evidence(review):
    Path("a.txt").write_text(LOAN, encoding="utf-8")
    page = review("ask", "a.txt", "-q", "原告是谁？")
    page.click("tbody tr")
    assert page.locator("mark[data-kind=answer]").all_text_contents() == ["韩某梅"]
    assert page.locator("mark[data-kind=evidence]").first.text_content().endswith("原告：")


def test_of_a_thousand_rows_only_those_in_sight_are_built(review):
    Path("a.csv").write_bytes(delimited([["id", "全文"], *([f"n{number}", "今天有雨。"] for number in range(1000))]))
    page = review("extract", "a.csv")
    assert len(column(page, "id")) == 100
    page.locator("tbody tr").last.scroll_into_view_if_needed()
    page.locator("tbody tr").nth(199).wait_for()
    page.fill("#filter", "n999")
    assert column(page, "id") == ["n999"]
