"""A researcher's readers that change their encoder, each in another way."""

import peft
import torch
from torch import nn

from legal_nlp.papers.cjrc.module import CjrcReader


def lora_config():
    return peft.LoraConfig(r=2, target_modules=["query", "value"])


def add_adapter(encoder):
    output = encoder.transformer.encoder.layer[0].output
    output.dense = nn.Sequential(output.dense, nn.Linear(encoder.width, encoder.width))


class Lora(CjrcReader):
    def __init__(self, encoder, **settings):
        super().__init__(encoder, **settings)
        encoder.transformer = peft.get_peft_model(encoder.transformer, lora_config())


class Adapter(CjrcReader):
    def __init__(self, encoder, **settings):
        super().__init__(encoder, **settings)
        add_adapter(encoder)


class NewTokens(CjrcReader):
    def __init__(self, encoder, **settings):
        super().__init__(encoder, **settings)
        self.first_new_id = len(encoder.tokenizer)
        added = encoder.tokenizer.pretrained.add_tokens(["被告", "原告"])
        encoder.transformer.resize_token_embeddings(encoder.transformer.config.vocab_size + added, mean_resizing=False)


class ResetTopLayer(CjrcReader):
    def __init__(self, encoder, **settings):
        super().__init__(encoder, **settings)
        encoder.transformer.encoder.layer[-1].output.dense.reset_parameters()


class Compiled(CjrcReader):
    def __init__(self, encoder, **settings):
        super().__init__(encoder, **settings)
        layer = encoder.transformer.encoder.layer[0]
        layer.output = torch.compile(layer.output, backend="eager")


class CompiledTransformer(CjrcReader):
    def __init__(self, encoder, **settings):
        super().__init__(encoder, **settings)
        encoder.transformer = torch.compile(encoder.transformer, backend="eager")


class LoraInSetup(CjrcReader):
    def setup(self, stage):
        self.encoder.transformer = peft.get_peft_model(self.encoder.transformer, lora_config())


class AdapterInSetup(CjrcReader):
    def setup(self, stage):
        add_adapter(self.encoder)

    def loss(self, batch):
        raise AssertionError("it was trained")
