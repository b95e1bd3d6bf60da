"""A user's own classes, for the tests of callbacks."""

import pytorch_lightning as pl
import torch

from legal_nlp.errors import UserError
from legal_nlp.papers.cjrc.module import CjrcReader


class WithSpareLayers(CjrcReader):
    def __init__(self, encoder, **arguments):
        super().__init__(encoder, **arguments)
        self.spare = torch.nn.Linear(2, 2)
        self.frozen = torch.nn.Linear(2, 2).requires_grad_(False)


class Unfreeze(pl.callbacks.BaseFinetuning):
    def freeze_before_training(self, pl_module):
        self.freeze(pl_module.encoder)

    def finetune_function(self, pl_module, epoch, optimizer):
        if epoch == 1:
            self.unfreeze_and_add_param_group(pl_module.encoder, optimizer, lr=0.01)


class Interrupt(pl.Callback):
    armed = False

    def on_train_batch_start(self, trainer, *_):
        if Interrupt.armed and trainer.global_step == 5:
            Interrupt.armed = False
            raise UserError("interrupted")
