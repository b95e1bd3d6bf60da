"""Summaries as they are written through XLNet's tokenizer, which narrows what it reads."""

import pytest
import sentencepiece
import transformers

from legal_nlp.nn.tokenizer import Tokenizer
from legal_nlp.papers.summarizer.features import SourceFeaturizer

CASES = [
    ("甲欠款。", "甲（乙）欠款，判令：还款；"),  # marks that the source lacks
    ("欠1,200元，未还。", "甲未还，欠1,200元，乙欠2,100元"),  # one token for a comma in prose and in a number
    ("未还，欠款。", "于10:20欠1,200元"),
    ("甲欠1，2项款。", "欠1，2项"),
    ("第①项有1㎡……欠2.1元。", "第①项欠12.1元"),  # their tokens are also those of 1, 2 and the point
    ("(2)号甲欠𠮷款。", "𠮷欠(1)号款"),
]


@pytest.fixture(scope="module")
def tokenizer(tmp_path_factory):
    """From `spiece.model` alone, which takes sentencepiece to load."""
    folder = tmp_path_factory.mktemp("xlnet")
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(text.replace("𠮷", "") for case in CASES for text in case),
        model_prefix=str(folder / "spiece"),
        vocab_size=60,
        hard_vocab_limit=False,
        character_coverage=1,
        control_symbols=["<cls>", "<sep>", "<pad>", "<mask>"],
        minloglevel=2,
    )
    transformers.XLNetConfig().save_pretrained(folder)
    return Tokenizer.load(folder)


@pytest.mark.parametrize(("text", "summary"), CASES)
def test_a_summary_comes_back_as_it_was_written(tokenizer, text, summary):
    featurizer = SourceFeaturizer(tokenizer, None, 512, 512)
    source = featurizer.with_target(featurizer.source("1", text, []), summary)
    assert featurizer.detokenize(source, source.target.tolist()) == summary
