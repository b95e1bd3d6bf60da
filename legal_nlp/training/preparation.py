"""With `share_preparation=true`, a fit's preprocessing becomes a step of its own, which rows and seeds share."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from legal_nlp.papers.abilities import LearnsFromTexts, PreparesExamples
from legal_nlp.source.importing import import_name
from legal_nlp.training import saved
from legal_nlp.training.recipe import Folders, ObjectConfig, Recipe, Upstream

if TYPE_CHECKING:
    from legal_nlp.nn.encoder import Encoder


@dataclass(frozen=True)
class SharedEncoder(Upstream):
    """An encoder that learns from the training texts, as word2vec does. It learns once, with seed 0, on all cores."""

    source: ObjectConfig

    def prepare(self, recipe: Recipe, folder: Path, threads: int) -> None:
        import torch

        torch.manual_seed(0)
        self.source.build().learn(recipe.data.build().texts(), threads).save(folder / "encoder")

    def encoder(self, recipe: Recipe, folders: Folders) -> "Encoder":
        return saved.read_encoder(folders["shared_encoder"])


@dataclass(frozen=True)
class SharedExamples(Upstream):
    """A DataModule's training examples, prepared once."""

    datamodule: ObjectConfig
    settings: dict[str, Any]

    def prepare(self, recipe: Recipe, folder: Path, threads: int) -> None:
        import_name("datamodule", self.datamodule.target).prepare_examples(recipe.data.build(), folder, self.settings)

    def init_datamodule(self, datamodule: Any, folders: Folders) -> None:
        datamodule.use_prepared(folders["shared_examples"])


def _settings(model: ObjectConfig, datamodule: ObjectConfig) -> dict[str, Any]:
    given = model.class_info.parameters | datamodule.class_info.parameters
    given |= model.class_info.check(model.key, model.arguments)
    given |= datamodule.class_info.check(datamodule.key, datamodule.arguments)
    return {key: given[key] for key in datamodule.class_info.attributes["preparation_keys"] if key in given}


def shared_preparation(recipe: Recipe, pretrained: bool) -> list[Upstream]:
    """Return the parts of a recipe's preprocessing that can be shared."""
    shared: list[Upstream] = []
    if recipe.encoder and recipe.encoder.class_info.implements(LearnsFromTexts) and not pretrained:
        shared.append(SharedEncoder(recipe.encoder))
    if (datamodule := recipe.datamodule) and datamodule.class_info.implements(PreparesExamples):
        settings = _settings(recipe.model, datamodule)
        if len(settings) == len(datamodule.class_info.attributes["preparation_keys"]):  # a user's model may lack one
            shared.append(SharedExamples(datamodule, settings))
    return shared
