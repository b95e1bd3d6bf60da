import json
from dataclasses import replace

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from legal_nlp.data import dureader
from legal_nlp.errors import UserError
from legal_nlp.papers.bert_att.corpus import DuReaderFiles
from legal_nlp.papers.bert_att.datamodule import DuReaderDataModule
from legal_nlp.papers.bert_att.passages import PassageSelector
from legal_nlp.papers.bert_att.upstream.warm_start import SquadQuestions
from legal_nlp.text.cleaning import clean
from legal_nlp.text.overlap import folded
from tests.support import BERT_ATT, built, cjrc_file, corpus_of, question, save, save_lines, web_question

PAGE = ["书店在哪里？我也想知道。", "<p>欢迎留言。</p>", "它在<b>云溪</b>镇汽车站。", "仅供参考。"]
ASKED = web_question(["楼上说得对。"], [" "], PAGE, text="书店在哪里", answers=["在云溪镇汽车站"])


def test_training_picks_by_the_answer_and_evaluation_by_the_question():
    selection = PassageSelector(100, 1)
    assert [(p.document, p.text) for p in selection(ASKED)] == [(0, "楼上说得对。"), (2, PAGE[0])]
    assert selection(ASKED, ASKED.answers)[1].text == "它在云溪镇汽车站。"


@given(st.lists(st.text("甲乙丙。 ", max_size=30), max_size=6), st.integers(1, 40), st.sampled_from([1, 2, None]))
def test_a_passage_fits_and_each_span_of_it_leads_back_to_its_page(paragraphs, length, count):
    asked = web_question(paragraphs, text="甲乙")
    page, passages = clean(asked.documents[0].text), PassageSelector(length, count)(asked)
    assert len(passages) == bool(page)
    for passage in passages:
        assert 0 < len(passage.text) <= length
        for start, end in [(0, len(passage.text)), (1, 5), (4, 17)]:
            parts = [page[place.start : place.stop] for place in passage.document_spans(start, end)]
            assert parts == [part for part in passage.text[start:end].split("\n") if part]


@pytest.mark.parametrize("paragraphs", ["1", "2", "null"])
def test_the_span_reads_the_same_after_paragraphs_are_dropped_and_joined(paragraphs):
    _, model, _ = built(*BERT_ATT, f"model.paragraphs={paragraphs}", "model.passage_length=24")
    (example,) = DuReaderDataModule(corpus_of([ASKED]), model, 0).training_examples()
    number, start, end = example.target
    passage, tokens = example.passages[number], example.tokens[number]
    assert "欢迎" not in passage.text
    assert passage.text[tokens.starts[start] : tokens.ends[end]] == ASKED.answers[0]


@pytest.mark.parametrize(("yes_no", "kept"), [("all", 3), ("close", 2), ("none", 1)])
def test_what_is_left_out_of_training_is_counted(yes_no, kept):
    questions = [
        ASKED,
        web_question(PAGE),
        web_question(PAGE, answers=["无"]),
        *(web_question(["周末照常开门。"], answers=[a], kind="YES_NO") for a in ("照常开门", "应该是会开的吧")),
    ]
    datamodule = DuReaderDataModule(corpus_of(questions), built(*BERT_ATT)[1], 0, yes_no=yes_no)
    assert len(datamodule.training_examples()) == kept
    left_out = {"unanswered": 1, "without_span": 1, "yes_no_left_out": 3 - kept}
    assert datamodule.counts == {"questions": 5, "examples": kept, **left_out}


def files(tmp_path, train, test, **settings):
    for name, texts in {"Zhidao.train.json": train, "search.dev.json": test}.items():
        records = [web_question(PAGE, text=text, answers=["云溪镇"], name=i) for i, text in enumerate(texts)]
        save_lines(tmp_path / name, msgspec.to_builtins(records))
    return DuReaderFiles(str(tmp_path), ["Zhidao.train.json"], ["search.dev.json"], **settings)


def test_no_wording_is_in_two_splits(tmp_path):
    corpus = files(tmp_path, [f"第{i % 21}问{'？' * (i % 2)}" for i in range(63)], ["第０问"])
    train, validation, test = ([*corpus.split(name)] for name in ("train", "validation", "test"))
    assert (len(train), len(validation)) == (48, 4)
    assert len({folded(q.question) for q in train + validation + test}) == 16 + 4 + 1
    assert (train[0].search_or_zhidao, test[0].search_or_zhidao) == ("zhidao", "search")
    assert [*corpus.split("train")] == train


def test_with_a_cache_a_training_file_is_parsed_once_and_gives_the_same_splits(tmp_path, monkeypatch):
    plain, parsed, scan = files(tmp_path, "甲乙丙丁戊己庚", ["丙"]), [], dureader.scan_lines
    expected = [[*plain.split(name)] for name in ("train", "validation")]
    monkeypatch.setattr(dureader, "scan_lines", lambda *given: parsed.append(given[-1].path.name) or scan(*given))
    for _ in range(2):  # each step of a job builds its own corpus
        cached = replace(plain, cache=str(tmp_path / "cache"))
        assert [[*cached.split(name)] for name in ("train", "validation")] == expected
    assert parsed.count("Zhidao.train.json") == 1
    assert cached.checksums() == plain.checksums()


def test_a_cached_copy_is_made_again_if_it_is_cut_off_or_its_file_changes(tmp_path):
    path, cache = tmp_path / "Zhidao.train.json", tmp_path / "cache"
    for texts in ("甲乙", "丙丁"):
        files(tmp_path, texts, ["戊"])
        for pattern in ("*.jsonl", "*.json", "nothing"):
            assert [question.question for question in dureader.stream_training(path, cache)] == list(texts)
            for file in cache.glob(pattern):
                file.write_bytes(file.read_bytes()[:-9])


def test_a_cached_copy_reports_its_files_bad_records(tmp_path, caplog):
    path, cache = tmp_path / "Zhidao.train.json", tmp_path / "cache"
    files(tmp_path, "甲乙", ["戊"])
    path.write_text(path.read_text() + "\n{}")
    assert len(list(dureader.stream_training(path, cache))) == 2
    assert "bad records that are left out: 1" in caplog.text
    path.write_text(path.read_text() + "\n{}" * 2)
    for _ in range(2):
        with pytest.raises(UserError, match="has 3 bad records"):
            list(dureader.stream_training(path, cache))


def test_too_few_questions_to_validate_on_are_refused(tmp_path):
    with pytest.raises(UserError, match="validation_share"):
        files(tmp_path, ["甲", "乙"], ["丙"]).split("validation")


def test_the_warm_start_drops_held_out_questions(tmp_path):
    target = files(tmp_path, "甲乙丙丁戊", ["自行车 价值多少"])
    save(tmp_path / "squad.json", cjrc_file(question(1, "860元"), question(2, "云溪镇", text="在哪里？")))
    (kept,) = SquadQuestions(str(tmp_path), ["squad.json"], 1, target=target).split("train")
    assert (kept.question, kept.answers) == ("在哪里？", ["云溪镇"])
    assert SquadQuestions(str(tmp_path), ["squad.json"], None, target=target).split("train") == [kept]
    with pytest.raises(UserError, match="has 1 span questions"):
        SquadQuestions(str(tmp_path), ["squad.json"], 2, target=target).split("train")


@pytest.mark.real_data
def test_derived_spans_are_as_close_to_the_answers_as_the_publishers_own(real_file):
    path = real_file("dureader/search.train.json")
    questions, theirs = dureader.read(path), map(json.loads, path.read_text("utf-8").strip().split("\n"))
    datamodule, ours = DuReaderDataModule(corpus_of([]), built(*BERT_ATT)[1], 0, yes_no="all"), {}
    for asked in questions:
        if not isinstance(labelled := datamodule.labeler.label(asked), str):
            _, number, start, end = labelled.span
            ours[str(asked.question_id)] = dureader.Prediction(0, [labelled.passages[number].text[start:end]])
    published = {str(record["question_id"]): dureader.Prediction(0, record["fake_answers"]) for record in theirs}
    assert (
        dureader.score(questions, ours).figure("rouge_l") > dureader.score(questions, published).figure("rouge_l") - 2
    )


def test_the_folds_validate_each_question_once_and_never_train_on_it(tmp_path):
    texts, validated = [f"第{i}问" for i in range(21)], []
    for fold in range(6):
        corpus = files(tmp_path, texts, ["别的问题"], fold=fold)
        validation, train = ([q.question for q in corpus.split(name)] for name in ("validation", "train"))
        assert sorted(validation + train) == sorted(texts)
        validated += validation
    assert sorted(validated) == sorted(texts)
    with pytest.raises(UserError, match="the last fold is 5"):
        files(tmp_path, texts, ["别的问题"], fold=6).split("validation")
