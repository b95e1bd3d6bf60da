"""Tiny random encoders in Hugging Face folders, of the kinds that differ from BERT."""

import torch
import transformers

from legal_nlp.data.demo import cjrc
from legal_nlp.nn.tokenizer import Tokenizer
from tests.support import JUDGMENT

KINDS = ("xlm-roberta", "electra", "longformer")
_SHAPE = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 16}


def save_encoder(kind, folder, auto=transformers.AutoModel):
    """Returns the overrides that choose it."""
    texts = [JUDGMENT, *(judgment.text for judgment in cjrc.judgments("train", 8))]
    tokenizer, more, home = Tokenizer.from_characters(texts).pretrained, {}, folder
    if kind == "xlm-roberta":
        pieces = ["<s>", "<pad>", "</s>", "<unk>", "▁", "被告人", *sorted(set("".join(texts)) - {" "}), "<mask>"]
        tokenizer = transformers.XLMRobertaTokenizer(vocab=[(piece, -1.0) for piece in pieces])
        more = {"type_vocab_size": 1, "max_position_embeddings": 514}
    elif kind == "electra":
        more = {"embedding_size": 8}
    elif kind == "longformer":
        more, home = (
            {"attention_window": [32, 32], "max_position_embeddings": 1040, "pad_token_id": 4},
            folder / "lender",
        )
        tokenizer.model_max_length = 512
        transformers.BertConfig().save_pretrained(home)
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, vocab_size=len(tokenizer), initializer_range=0.2, **_SHAPE, **more)
    auto.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(home)
    return ["encoder=bert_base_chinese", f"encoder.name={folder}", *[f"encoder.tokenizer={home}"] * (home != folder)]
