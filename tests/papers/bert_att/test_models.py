import msgspec
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from legal_nlp.data.demo import dureader as demo
from legal_nlp.data.dureader import TASK
from legal_nlp.inference.submission import predict_file
from legal_nlp.metrics.dureader import rouge_l
from legal_nlp.nn.sources import FromScratch, Pretrained
from legal_nlp.papers.bert_att.baselines.lead import Lead
from legal_nlp.papers.bert_att.baselines.match_lstm import MatchLayer
from legal_nlp.papers.bert_att.best.module import tidied
from legal_nlp.papers.bert_att.consensus import most_agreed
from legal_nlp.papers.bert_att.model import SelfAttention
from legal_nlp.papers.bert_att.module import PassageBidaf, PlainBert
from legal_nlp.papers.bert_att.opinion import OpinionClassifier
from legal_nlp.text.cleaning import clean
from legal_nlp.training.config import compose
from legal_nlp.training.job import train
from legal_nlp.training.parsing import recipe_of
from legal_nlp.training.steps.plan import plan
from tests.support import BERT_ATT, SMALL, built, load, save_lines, web_question

READERS = {
    "bert_att": [],
    "one way": ["model.bidirectional=false"],
    "frozen": ["model.freeze_encoder=true"],
    "passage to question": ["model.question_to_passage=false", "model.self_attention=false"],
    "question to passage": ["model.passage_to_question=false"],
    "no attention": ["model.passage_to_question=false", "model.question_to_passage=false"],
    "match_lstm": ["baseline=match_lstm"],
    "bidaf": ["baseline=passage_bidaf"],
    "plain": ["baseline=plain_bert"],
}
QUESTIONS = demo.questions("validation", 5)


@pytest.mark.parametrize("name", READERS)
def test_padding_changes_nothing_and_only_attention_brings_in_the_question(name):
    model = built(*BERT_ATT, *READERS[name])[1].eval()
    short, other = (web_question(["店长是甲某。"], text=text) for text in ("是谁", "店在哪里"))
    examples = model.prepare([short, other, *QUESTIONS])
    alone, together = (model(model.collate(part)) for part in (examples[:1], examples))
    assert together.shape[1] > alone.shape[1]
    torch.testing.assert_close(together[:1, : alone.shape[1]], alone)
    assert torch.equal(together[0], together[1]) == (name == "no attention")


def test_a_questions_passages_share_one_softmax():
    model = built(*BERT_ATT)[1].eval()
    batch = model.collate(model.prepare([QUESTIONS[0], web_question(["店长是甲某。"])]))
    expected = model(batch)[:3][batch.in_passage[:3]].softmax(dim=0)
    torch.testing.assert_close(model.log_probabilities(batch)[0][batch.in_passage[:3]].exp(), expected)


def test_self_attention_rescales_each_position_by_its_weight():
    layer, flow = SelfAttention(3), torch.randn(1, 5, 3)
    scores = [torch.tanh(layer.hidden.weight @ g + layer.hidden.bias) @ layer.context.weight[0] for g in flow[0, :4]]
    weights = torch.stack(scores).exp() / torch.stack(scores).exp().sum()
    result = layer(flow, torch.tensor([[True] * 4 + [False]]))
    torch.testing.assert_close(result[0, :4], 4 * weights[:, None] * flow[0, :4])


def test_cached_states_equal_fresh_ones_and_spare_the_encoder(tmp_path, monkeypatch):
    model = built(*BERT_ATT, "model.freeze_encoder=true")[1]
    fresh = model.outputs(QUESTIONS)
    model.use_cache(tmp_path)
    assert model.outputs(QUESTIONS) == fresh
    cut_off = next(tmp_path.glob("states-*/*.f16"))
    cut_off.write_bytes(cut_off.read_bytes()[:-2])
    assert model.outputs(QUESTIONS) == fresh
    monkeypatch.delattr(type(model.encoder), "forward")
    assert model.outputs(QUESTIONS) == fresh


@pytest.mark.parametrize("experiment", ["bert_att", "bert_att_best"])
def test_offsets_lead_to_the_answer_and_odd_questions_get_a_prediction(experiment):
    model = built(f"experiment={experiment}", *SMALL)[1]
    pages = [[["😀Ａ&amp;\u200b“𠮷”" * 90]], [["한국어" * 200]], [], [[], ["<p></p>"]]]
    questions = [*QUESTIONS, *(web_question(*own, name=i) for i, own in enumerate(pages))]
    readings = model.read(questions)
    assert len(readings) == 7
    for question in questions[:7]:
        reading = readings[str(question.question_id)]
        text = question.documents[reading.document].text
        assert "".join(clean(text[a:b]) for a, b in reading.spans).split() == reading.answer.replace("\n", "").split()
    assert [p.answers for p in model.predict(questions).values()][7:] == [[""], [""]]


def test_a_strong_rank_prior_picks_the_first_document():
    model = built(*BERT_ATT)[1]
    model.rank_prior = 50
    assert {reading.document for reading in model.read(QUESTIONS).values()} == {0}


@given(st.lists(st.tuples(st.text("甲乙丙", min_size=1, max_size=9), st.floats(0.01, 1)), min_size=1, max_size=6))
def test_the_consensus_has_the_highest_expected_score_by_the_official_scorer(candidates):
    texts, weights = zip(*candidates, strict=True)
    expected = [sum(weight * rouge_l(text, [answer]) for answer, weight in candidates) for text in texts]
    assert expected[most_agreed(texts, weights)] == pytest.approx(max(expected))


@pytest.mark.parametrize(("consensus", "answer"), [(1, "六点关门"), (3, "书店在云溪镇")])
def test_two_pages_that_agree_outvote_the_most_probable_span(consensus, answer, monkeypatch):
    model = built(*BERT_ATT)[1]
    model.consensus = consensus
    pages = ["六点关门", "书店在云溪镇", "书店在云溪"]
    logits = torch.full((3, 6, 2), -30.0)
    for number, (page, logit) in enumerate(zip(pages, [0.2, 0.1, 0.0], strict=True)):
        logits[number, 0, 0] = logits[number, len(page) - 1, 1] = logit
    monkeypatch.setattr(model, "forward", lambda batch: logits)
    (found,) = model.read([web_question(*([page] for page in pages))]).values()
    assert (found.answer, found.document) == (answer, pages.index(answer))


def test_the_classifier_beats_the_majority_class():
    classifier = OpinionClassifier()
    classifier.fit(demo.questions("train", 100))
    asked = [question for question in demo.questions("test", 100) if question.opinions]
    assert [classifier(question.answers[0]) for question in asked] == [question.opinions[0] for question in asked]
    assert {question.opinions[0] for question in asked} > {classifier.majority}


@pytest.mark.parametrize(
    ("answer", "written"),
    [("先登录,再提交;", "先登录，再提交。"), ("用f(a,b)算1,200元", "用f(a,b)算1,200元。"), ("行!", "行！"), ("", "")],
)
def test_tidying_leaves_code_and_numbers(answer, written):
    assert tidied(answer) == written


@pytest.mark.parametrize("overrides", [["pretraining=warm_start", "encoder=word2vec"], ["baseline=lead"]])
def test_predictions_are_official_and_need_no_field_that_derives_from_the_answer(tmp_path, overrides):
    small = [key for key in BERT_ATT if not key.startswith("encoder")]
    run = train(compose([*small, *overrides, "trainer.max_epochs=1"]))
    bare = [{k: v for k, v in q.items() if "answer" not in k} for q in msgspec.to_builtins(QUESTIONS)]
    full = msgspec.to_builtins(QUESTIONS)
    for record in full:
        record |= {"answer_docs": [2], "fake_answers": record["answers"][:1], "answer_spans": [[0, 1]]}
        record["documents"][2] |= {"is_selected": True, "most_related_para": 1}
    for name, records in {"bare": bare, "full": full}.items():
        predict_file(run.model, save_lines(tmp_path / name, records), tmp_path / f"{name}.out")
    assert (tmp_path / "bare.out").read_text("utf-8") == (tmp_path / "full.out").read_text("utf-8")
    predictions = TASK.read_predictions(tmp_path / "bare.out").values()
    assert [(len(p.answers), len(p.yesno_answers)) for p in predictions] == [(1, 0)] * 4 + [(1, 1)]
    assert {example["type"] for example in load(run.folder / "examples.json")} == {"description", "entity"}


def test_a_rule_is_one_step_whatever_the_seed_and_the_encoder():
    fits = [plan(recipe_of([*BERT_ATT, "baseline=lead", *more])).fit for more in ([], ["seed=1", "encoder.heads=2"])]
    assert fits[0].name == fits[1].name


@pytest.mark.real_data
def test_the_lead_scores_its_known_figures(real_file):
    questions = [q for name in ("search", "zhidao") for q in TASK.read(real_file(f"dureader/{name}.dev.json"))]
    scores = TASK.score(questions, Lead().predict(questions))
    assert (scores.figure("rouge_l"), scores.figure("bleu4")) == pytest.approx((32.2, 24.7), abs=0.05)


@pytest.mark.parametrize("reader", [PlainBert, PassageBidaf])
def test_cached_lower_layers_give_the_same_logits_and_gradients_and_run_once(reader, tmp_path, monkeypatch):
    FromScratch(width=16, layers=2).build(d.text for q in QUESTIONS for d in q.documents).save(tmp_path / "bert")
    encoder = Pretrained(str(tmp_path / "bert"), frozen=1).build()
    plain_model, cached = (reader(encoder, passage_length=100, cache_frozen_layers=on).eval() for on in (False, True))
    cached.load_state_dict(plain_model.state_dict())
    cached.use_cache(tmp_path / "cache")

    def logits_and_gradients(model):
        logits = model(model.collate(model.prepare(QUESTIONS)))
        return logits, torch.autograd.grad(
            logits.mean(), encoder.transformer.encoder.layer[1].intermediate.dense.weight
        )

    expected = logits_and_gradients(plain_model)
    torch.testing.assert_close(logits_and_gradients(cached), expected, atol=0.002, rtol=0.002)
    monkeypatch.delattr(type(encoder), "forward")
    monkeypatch.delattr(type(encoder), "forward_lower")
    torch.testing.assert_close(logits_and_gradients(cached), expected, atol=0.002, rtol=0.002)


def test_the_match_layer_is_the_papers_recurrence_in_each_direction_and_has_its_gradients():
    layer = MatchLayer(6)
    passage, question = (torch.randn(2, length, 6, requires_grad=True) for length in (5, 3))
    lengths, asked = [5, 3], [2, 3]
    real, in_question = (torch.arange(max(each)) < torch.tensor(each)[:, None] for each in (lengths, asked))

    def read(cell, words, question):
        state = (torch.zeros(6), torch.zeros(6))
        for word in words:
            hidden = layer.of_question(question) + layer.of_passage(word) + layer.of_state(state[0])
            state = cell(torch.cat([word, layer.score(hidden.tanh())[:, 0].softmax(dim=0) @ question]), state)
            yield state[0]

    expected = []
    for words, own, length, count in zip(passage, question, lengths, asked, strict=True):
        ahead = torch.stack(list(read(layer.ahead, words[:length], own[:count])))
        back = torch.stack(list(read(layer.back, words[:length].flip(0), own[:count])))
        expected.append(torch.cat([ahead, back.flip(0)], dim=1))
    outputs, direction = (layer(passage, question, real, in_question)[real], torch.cat(expected)), torch.randn(8, 12)
    torch.testing.assert_close(*outputs)
    wanted = [passage, question, *layer.parameters()]
    torch.testing.assert_close(*(torch.autograd.grad(output, wanted, direction) for output in outputs))
    with torch.no_grad():
        torch.testing.assert_close(layer(passage, question, real, in_question)[real], outputs[1])
