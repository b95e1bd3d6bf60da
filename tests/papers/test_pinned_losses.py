"""Each model's loss over a few seeded steps. While these stand, so do the finished runs of the shipped recipes.

After a deliberate change, raise the class's `version` and run: python -m tests.papers.test_pinned_losses
"""

import json
from pathlib import Path
from unittest import mock

import pytest
import pytorch_lightning as pl

from tests.papers.models import MODELS, built

PINNED = Path(__file__).with_name("pinned_losses.json")
STEPS = 4
DROPOUT = "model.dropout=0.1"
# For each case, a model and the overrides that reach more of its code.
CASES = {name: [name] for name in MODELS} | {
    "CjrcReader, in windows": ["CjrcReader", "model.max_length=56", "model.stride=16"],
    "CjrcReader, best": ["CjrcReader", "experiment=cjrc_best", "data.train=8", "model.max_length=64", "model.stride=8"],
    "FastReader, taught": ["FastReader", "experiment=cjrc_fast", "data.train=8", "model.max_length=64"],
    "CjrcReader, FGM": ["CjrcReader", "callbacks=fgm", "fgm.epsilon=1.0"],
    "CjrcReader, LoRA and FGM": ["CjrcReader", "encoder.lora=2", "callbacks=fgm", "fgm.epsilon=1.0"],
    "Generative, LoRA": ["Generative", "model.lora=2"],
    "TransformerG, GC": ["TransformerG", "model.fusion=GC", "model.graph_attention=additive", DROPOUT],
    "TransformerG, best": ["TransformerG", "experiment=transformer_g_best", "model.max_length=64", "model.width=8"],
    "TransformerG, frozen": ["TransformerG", "model.freeze_encoder=true", "datamodule.one_window=true"],
    "BertAtt, with dropout": ["BertAtt", DROPOUT],
    "Xntl, flat": ["Xntl", "model.max_length=24", "model.softmax=flat", "model.ycn=false"],
    "Xntl, longer": ["Xntl", "model.max_length=24"],
    "Bertsum, frozen": ["Bertsum", "first_stage.fit.model.freeze_encoder=true"],
}


class RecordLosses(pl.Callback):
    def __init__(self):
        self.losses = []

    def on_train_batch_end(self, trainer, pl_module, outputs, batch, batch_idx):
        self.losses.append(outputs["loss"].item())


@mock.patch("legal_nlp.nn.prepacked.has_int8", mock.Mock(return_value=False))  # a teacher's int8 depends on the CPU
def losses_of(case):
    recipe, model, datamodule = built(*CASES[case])
    recorded = RecordLosses()
    pl.seed_everything(0, verbose=False)
    pl.Trainer(
        accelerator="cpu",
        max_steps=STEPS,
        limit_val_batches=0,
        gradient_clip_val=1.0,
        callbacks=[recorded, *(callback.build() for callback in recipe.callbacks)],
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    ).fit(model, datamodule)
    return recorded.losses


@pytest.mark.parametrize("case", CASES)
def test_the_losses_are_the_pinned_ones(case):
    assert losses_of(case) == pytest.approx(json.loads(PINNED.read_bytes())[case], rel=2e-4)


if __name__ == "__main__":
    lines = [f" {json.dumps(case)}: {[round(loss, 6) for loss in losses_of(case)]}" for case in CASES]
    PINNED.write_text("{\n" + ",\n".join(lines) + "\n}\n")
