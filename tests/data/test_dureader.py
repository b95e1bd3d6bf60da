import json
import tracemalloc
import zipfile

import pytest

from legal_nlp.data import dureader, task
from legal_nlp.data.demo import dureader as demo
from legal_nlp.data.downloads import fetch
from legal_nlp.data.dureader import TASK, Prediction
from legal_nlp.errors import UserError
from tests.support import save_lines, web_question


def large(count=600):
    """Of several megabytes."""
    page = {"paragraphs": ["上云溪书店在石桥东侧。\u2028" * 200]}
    return [{"question_id": i, "question": "在哪里", "answers": ["石桥"], "documents": [page]} for i in range(count)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gb18030", "utf-16"])
def test_a_large_file_reads_alike_in_every_encoding_and_from_a_zip(tmp_path, encoding):
    clean = dureader.read(save_lines(tmp_path / "clean", large()))
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(save_lines(tmp_path / "other", large(), encoding), "raw/train.json")
    assert dureader.read(tmp_path / "other") == dureader.read(tmp_path / "a.zip/raw/train.json") == clean
    assert len(clean) == 600


@pytest.mark.parametrize("damage", [b'{"question_id": ', b"\xff\xfe\xfd"])
def test_a_broken_line_far_into_a_file_is_reported_with_its_number(tmp_path, damage):
    lines = save_lines(tmp_path / "file", large()).read_bytes().split(b"\n")
    lines[500] = damage
    (tmp_path / "file").write_bytes(b"\n".join(lines))
    with pytest.raises(UserError, match="line 501"):
        TASK.check_file(tmp_path / "file")


def test_checking_a_file_does_not_hold_it_in_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(task, "RECORDS_AT_ONCE", 50)
    peaks = []
    for count in (400, 4000):
        path = save_lines(tmp_path / "file", large(count))
        tracemalloc.start()
        assert TASK.check_file(path)["questions"] == count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]


def test_opinions_are_scored_on_the_questions_that_have_them():
    questions = [
        web_question(answers=["能", "不能"], kind="YES_NO", opinions=["Yes", "No"], name=1),
        web_question(answers=["能"], kind="YES_NO", opinions=["Yes"], name=2),
        web_question(answers=["能"], kind="YES_NO", opinions=["Yes"], name=3),
        web_question(answers=["石桥"], kind="ENTITY", name=4),
    ]
    said = {"1": Prediction(1, ["能"], "", ["no"]), "2": Prediction(2, ["能"], "", ["No", "Yes"])}
    summary = TASK.score(questions, said).summary()
    assert summary["yesno_accuracy"] == summary["subsets"]["yes_no"]["yesno_accuracy"] == pytest.approx(100 / 3)
    assert "yesno_accuracy" not in summary["subsets"]["entity"]


def test_the_demo_files_read_back(tmp_path):
    validation = fetch("demo-dureader", tmp_path)[1]
    assert dureader.read(validation) == list(demo.questions("validation", demo.SIZES["validation"]))
    assert json.loads(validation.read_text("utf-8").splitlines()[4])["question_type"] == "YES_NO"


@pytest.mark.real_data
def test_the_samples_are_read_whole(real_file):
    files = ["search.train", "zhidao.train", "search.dev", "zhidao.dev", "unlabelled_sample"]
    counts = [TASK.check_file(real_file(f"dureader/{name}.json")) for name in files]
    assert [each["questions"] for each in counts] == [100, 76, 100, 100, 5]
