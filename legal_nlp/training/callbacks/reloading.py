"""Refuse a model that could not be loaded again, before any time is spent on training it."""

from typing import Any

import pytorch_lightning as pl

from legal_nlp.nn.modifications import layout_of
from legal_nlp.training.saved import check_reloadable


def _structure(model: pl.LightningModule) -> object:
    return layout_of(model), {name: weight.shape for name, weight in model.named_parameters()}


class ReloadCheck(pl.Callback):
    """Check a newly built model once `setup` and the other callbacks have had their chance to change it."""

    def __init__(self, model: pl.LightningModule) -> None:
        # The check builds a second model. One of ours needs none, unless something changes it.
        self._reloadable = _structure(model) if type(model).__module__.startswith("legal_nlp.") else None

    def on_train_start(self, trainer: pl.Trainer, pl_module: Any) -> None:
        structure = _structure(pl_module)
        if structure != self._reloadable:
            check_reloadable(pl_module)
            self._reloadable = structure

    on_fit_end = on_train_start
