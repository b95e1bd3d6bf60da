"""Every trained model of the papers, at a size for tests. A new model adds a line to MODELS."""

from legal_nlp.training.parsing import recipe_of
from legal_nlp.training.steps.plan import plan
from tests.generators import tiny_generator
from tests.support import FAST, SMALL, untrained_pair

WRITES = ["experiment=summarizer", "first_stage=none", "model.max_length=4"]
BERTSUM = [
    "first_stage.fit.model.freeze_encoder=false",
    "first_stage.fit.model.dropout=0",
    "+first_stage.fit.model.top=2",
    "first_stage.fit.optimizer.lr=3e-3",
]
# The overrides that give the model at least eight examples, the metric on which it must fit them, and for the
# model of an upstream step, that step's key.
MODELS = {
    "CjrcReader": (["experiment=cjrc", "data.train=2", "model.max_length=256"], "f1"),
    "FastReader": (["experiment=cjrc_quick", "data.train=2", "model.max_length=256", "model.int8=false"], "f1"),
    "SpanReader": (["baseline=span_only", "data.train=2", "model.max_length=256"], "f1"),
    "Bidaf": (["baseline=bidaf", "data.train=2", "model.max_length=256", "model.dropout=0"], "f1"),
    "TransformerG": (["experiment=transformer_g", "model.max_length=256", "model.dropout=0"], "joint_f1"),
    "OfficialBaseline": (["experiment=transformer_g", "baseline=official", "model.max_length=256"], "joint_f1"),
    "BertAtt": (["experiment=bert_att", "model.dropout=0"], "rouge_l"),
    "MatchLstm": (["experiment=bert_att", "baseline=match_lstm", "model.dropout=0"], "rouge_l"),
    "PassageBidaf": (["experiment=bert_att", "baseline=passage_bidaf", "model.dropout=0"], "rouge_l"),
    "PlainBert": (["experiment=bert_att", "baseline=plain_bert"], "rouge_l"),
    "RunPicker": (["experiment=bert_att_best", "model.penalty=0"], "rouge_l"),
    "Xntl": (WRITES, "score"),
    "BertGenerator": ([*WRITES, "baseline=bert_generator"], "score"),
    "PointerGenerator": ([*WRITES, "baseline=pointer_generator"], "score"),
    "CopyNet": ([*WRITES, "baseline=copynet"], "score"),
    "Bertsum": (["experiment=summarizer", "first_stage.folds=1", *BERTSUM], "score", "first_stage.fold_0"),
    "ClausePicker": (["experiment=summarizer_best", "model.dropout=0"], "score"),
    "Generative": (["baseline=generative", "data.train=2", "model.max_new_tokens=24", "optimizer.lr=5e-3"], "f1"),
    "QuestionGenerator": (
        ["augmentation=unanswerable", "data.train=12"],
        "paper_f1",
        "augmentation.steps.questions.fit",
    ),
}


def built(name, *overrides):
    pretrained = [f"model.name={tiny_generator('llama')}"] if name == "Generative" else []
    small = FAST if "experiment=cjrc_fast" in overrides else SMALL
    recipe = recipe_of([*small, *MODELS[name][0], *pretrained, *overrides])
    for key in MODELS[name][2:]:
        recipe = plan(recipe).upstream[key].recipe
    return recipe, *untrained_pair(recipe)
