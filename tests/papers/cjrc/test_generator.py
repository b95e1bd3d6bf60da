import re

import pytest
import torch

from legal_nlp.data.cjrc import Answer, Judgment, Question
from legal_nlp.errors import UserError
from legal_nlp.nn.beam import beam_search
from legal_nlp.nn.sources import FromScratch
from legal_nlp.papers.cjrc.corpus import CjrcDemo
from legal_nlp.papers.cjrc.datamodule import GeneratorDataModule
from legal_nlp.papers.cjrc.module import QuestionGenerator
from legal_nlp.papers.cjrc.upstream.generator import Prompt
from legal_nlp.papers.cjrc.upstream.questions import unanswerable
from legal_nlp.training.build import build_pair
from legal_nlp.training.launch.hardware import Hardware
from legal_nlp.training.parsing import recipe_of
from legal_nlp.training.steps.plan import plan
from legal_nlp.training.trainer import build_trainer, quiet_lightning
from tests.support import corpus_of


def untrained(**options):
    torch.manual_seed(0)
    return QuestionGenerator(FromScratch(width=16).build(CjrcDemo(train=4).texts()), max_length=128, **options).eval()


def uncached(model, prompt):
    """The same search, with a whole forward pass for every token."""
    prefixes = [[]]

    def whole():
        prompts = [Prompt(0, prompt.source, torch.tensor(prefix, dtype=torch.long).numpy()) for prefix in prefixes]
        return model.next_token(model(model.collate(prompts))[0][:, -1], first=prefixes == [[]])

    def advance(parents, tokens):
        prefixes[:] = [[*prefixes[p], t] for p, t in zip(parents.tolist(), tokens.tolist(), strict=True)]
        return whole()

    tokenizer = model.encoder.tokenizer
    return tokenizer.join(
        beam_search(whole(), advance, model.beam_width, model.featurizer.max_question_length, tokenizer.sep_id)[0]
    )


@pytest.mark.parametrize("beam_width", [1, 2, 4])
def test_cached_decoding_in_a_padded_batch_equals_uncached(beam_width):
    model, judgments = untrained(beam_width=beam_width, max_question_length=6), CjrcDemo().split("test")[:6]
    for parameter in model.parameters():
        if parameter.ndim > 1:
            parameter.data.normal_(std=0.5)  # so that the whole context matters
    prompts = model.prepare([Judgment("", j.text[: 9 * i], ()) for i, j in enumerate(judgments)])
    expected = [uncached(model, prompt) for prompt in prompts]
    assert list(model.predict([prompt.judgment for prompt in prompts]).values()) == expected
    assert len(set(expected)) > 1


def test_a_question_is_text_even_when_special_tokens_are_the_most_probable():
    model = untrained()
    model.bias.data[model.encoder.tokenizer.pretrained.all_special_ids] = 50
    (question,) = model.predict(CjrcDemo().split("test")[:1]).values()
    assert len(question) == 1


def test_it_learns_from_the_unanswerable_training_questions_alone():
    model, corpus = untrained(), CjrcDemo(train=4)
    examples = GeneratorDataModule(corpus, model, 0).training_examples()
    expected = [q.text for j in corpus.split("train") for q in j.questions if q.answers[0].text == ""]
    assert [model.encoder.tokenizer.join(example.target[:-1]) for example in examples] == expected != []
    answerable = Judgment("1", "甲", (Question("q", "谁", (Answer("甲", 0),)),))
    with pytest.raises(UserError, match="has none"):
        GeneratorDataModule(corpus_of([answerable]), model, 0).training_examples()


def test_questions_depend_on_their_passage():
    """On held-out judgments, a question is one that is asked of that cause of action."""
    recipe = plan(recipe_of(["augmentation=unanswerable"])).upstream["augmentation.steps.questions.fit"].recipe
    (model, datamodule), corpus = build_pair(recipe, {}), recipe.data.build()
    with quiet_lightning():
        build_trainer(recipe, Hardware.choose("cpu", "fp32")).fit(model, datamodule)
    name = re.compile("^.某[某甲乙]?")
    causes = {name.sub("", text): j.cause for j in corpus.split("train") for text in unanswerable(j)}
    held_out = corpus.split("validation")
    written = list(model.predict(held_out).values())
    fitting = [causes.get(name.sub("", q)) == j.cause for j, q in zip(held_out, written, strict=True)]
    assert len(set(written)) > len(held_out) / 4
    assert sum(fitting) > 0.8 * len(held_out)  # one question for all would fit a quarter
