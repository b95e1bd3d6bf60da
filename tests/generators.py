"""Tiny generators with random weights, in folders as `transformers` saves them. Each is the same in every process."""

import atexit
import shutil
import tempfile
from functools import cache
from pathlib import Path

import tokenizers
import torch
import transformers

from legal_nlp.nn.sources import quietly

SPECIAL = {"pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
CHAT = "{% for message in messages %}问{{ message.content }}</s>{% endfor %}{% if add_generation_prompt %}答{% endif %}"
# The commoner half of GB2312's characters, and a few that the demo data has besides.
CHARACTERS = "".join(
    bytes([row, cell]).decode("gb2312", "ignore")
    for row in [0xA1, 0xA3, *range(0xB0, 0xD8)]
    for cell in range(0xA1, 0xFF)
) + "".join(map(chr, [10, *range(32, 127)]))


def _tokenizer(kind):
    if kind == "gpt2":  # as Chinese GPT-2s have
        tokens = dict.fromkeys(
            ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *CHARACTERS, *(f"##{n}" for n in range(10))]
        )
        return transformers.BertTokenizer(vocab={token: number for number, token in enumerate(tokens)})
    vocabulary = {token: number for number, token in enumerate(dict.fromkeys([*SPECIAL.values(), *CHARACTERS]))}
    backend = tokenizers.Tokenizer(tokenizers.models.BPE(vocabulary, [], unk_token="<unk>"))
    backend.decoder = tokenizers.decoders.Fuse()
    chat_template = CHAT if kind == "llama" else None
    return transformers.PreTrainedTokenizerFast(tokenizer_object=backend, chat_template=chat_template, **SPECIAL)


def _model(kind, size):
    ids = {"vocab_size": size, "pad_token_id": 0, "bos_token_id": None, "eos_token_id": None if kind == "gpt2" else 1}
    if kind == "t5":
        shape = {"d_model": 32, "d_kv": 8, "d_ff": 64, "num_layers": 1, "num_heads": 4, "dropout_rate": 0.0}
        return transformers.T5ForConditionalGeneration(transformers.T5Config(decoder_start_token_id=0, **shape, **ids))
    if kind == "gpt2":
        shape = {"n_embd": 32, "n_layer": 1, "n_head": 4, "n_positions": 256}
        return transformers.GPT2LMHeadModel(transformers.GPT2Config(**shape, **ids))
    shape = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    return transformers.LlamaForCausalLM(transformers.LlamaConfig(initializer_range=0.1, **shape, **ids))


@cache
def tiny_generator(kind):
    """Return the folder of a `llama` with a chat template, a `gpt2` with a BERT's tokenizer, or a `t5`."""
    folder = Path(tempfile.mkdtemp(), kind)
    atexit.register(shutil.rmtree, folder.parent, ignore_errors=True)
    with torch.random.fork_rng([]), quietly():
        torch.manual_seed(0)
        tokenizer = _tokenizer(kind)
        _model(kind, len(tokenizer)).save_pretrained(folder)
        tokenizer.save_pretrained(folder)
    return folder
