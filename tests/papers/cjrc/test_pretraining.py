import json
import zipfile
from dataclasses import replace

import msgspec
import pytest

from legal_nlp.data import cjrc
from legal_nlp.errors import UnavailableError, UserError
from legal_nlp.papers.cjrc.corpus import CjrcDemo
from legal_nlp.papers.cjrc.upstream.pretraining import SquadFiles
from tests.support import save_lines, web_question

TEXT = "松岚书店开在石桥东侧，由一对姐妹经营。"
TARGET = CjrcDemo(2, 2, 2)


def squad(*answers, text=TEXT):
    questions = [
        {"id": f"Q{i}", "question": "书店在哪里？", "is_impossible": not answer, "answers": answer}
        for i, answer in enumerate(answers)
    ]
    return json.dumps(
        {"version": "v2.0", "data": [{"title": "书店", "paragraphs": [{"context": text, "qas": questions}]}]},
        ensure_ascii=False,
    )


def files(tmp_path, *train, **members):
    with zipfile.ZipFile(tmp_path / "通用.ZIP", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(f"{name}.json", content)
    return SquadFiles(str(tmp_path), list(train), train[0], target=TARGET)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
def test_span_questions_are_read_from_a_zip_and_placed_without_offsets(tmp_path, encoding):
    content = squad([{"text": "石桥东侧", "answer_start": -1}], []).encode(encoding)
    (passage,) = files(tmp_path, "通用.ZIP/train.json", train=content).split("train")
    assert [(q.id, q.answers[0].start) for q in passage.questions] == [("Q0", TEXT.index("石桥"))]


def test_passages_that_the_target_holds_out_are_dropped(tmp_path):
    leaked = TARGET.split("test")[0].text.replace("，", ",")
    members = {"a": squad([{"text": "石桥"}]), "b": squad([{"text": leaked[:4]}], text=leaked)}
    corpus = files(tmp_path, "通用.ZIP/a.json", "通用.ZIP/b.json", **members)
    assert [passage.text for passage in corpus.split("train")] == [TEXT]


@pytest.mark.parametrize(
    ("file", "error", "message"),
    [
        ("通用.ZIP/trian.json", UserError, "Did you mean 'train.json'"),
        ("通用.ZIP", UserError, "Name a file inside it"),
        ("通用.ZIP/train.json", UserError, "no answer that stands in its passage"),
        ("cut.zip/train.json", UserError, "cannot be unpacked"),
        ("cmrc2018/cmrc2018_public.zip/train.json", UnavailableError, "data fetch cmrc2018"),
        ("dureader_robust/dev.json", UnavailableError, "data fetch dureader-robust"),
    ],
)
def test_a_file_that_cannot_serve_names_the_cause(tmp_path, file, error, message):
    corpus = files(tmp_path, file, train=squad([{"text": "占位"}]))
    (tmp_path / "cut.zip").write_bytes((tmp_path / "通用.ZIP").read_bytes()[:60])
    with pytest.raises(error, match=message):
        corpus.split("train")


def test_dureaders_entity_questions_join_where_their_answer_stands_in_a_paragraph(tmp_path):
    page = ["无关的话。", "<p>陶坊建在<b>青禾</b>山下。</p>"]
    asked = [("ENTITY", "青禾山下。"), ("ENTITY", "在山脚"), ("DESCRIPTION", "青禾山下")]
    records = [web_question(page, answers=[answer], kind=kind, name=i) for i, (kind, answer) in enumerate(asked)]
    save_lines(tmp_path / "web.json", msgspec.to_builtins(records))
    corpus = files(tmp_path, "通用.ZIP/a.json", a=squad([{"text": "石桥"}]))
    _, added = replace(corpus, dureader=["web.json"]).split("train")
    assert (added.text, added.questions[0].answers) == ("陶坊建在青禾山下。", (cjrc.Answer("青禾山下", 4),))


@pytest.mark.real_data
def test_the_public_sets_are_read_whole(real_file):
    paths = real_file("cmrc2018/cmrc2018_public.zip") / "train.json", real_file("dureader_robust/dev.json")
    assert [cjrc.TASK.check_file(path)["span"] for path in paths] == [10142, 1417]
