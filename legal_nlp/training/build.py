"""Building a recipe's untrained model and its DataModule. `folders` are those of the upstream steps, by role."""

from typing import Any

import pytorch_lightning as pl
import torch

from legal_nlp.data.task import Corpus
from legal_nlp.errors import UserError
from legal_nlp.nn.encoder import Encoder, encoder_of
from legal_nlp.papers.abilities import FitsAuxiliary, Samples, SkipsAuxiliary
from legal_nlp.papers.predictor import Origin
from legal_nlp.papers.settings import StoredPart
from legal_nlp.source.modules import is_ours
from legal_nlp.training.recipe import Folders, ObjectConfig, Recipe


def build_corpus(recipe: Recipe, folders: Folders) -> Corpus:
    corpus = recipe.data.build()
    for upstream in recipe.upstream:
        corpus = upstream.corpus(corpus, folders)
    return corpus


def _encoder(recipe: Recipe, corpus: Corpus, folders: Folders) -> Encoder:
    for upstream in recipe.upstream:
        if (encoder := upstream.encoder(recipe, folders)) is not None:
            return encoder
    assert recipe.encoder is not None
    return recipe.encoder.build().build(corpus.texts())


def _build_with(config: ObjectConfig, **offered: Any) -> Any:
    """Instantiate a class, and pass it those of `offered` that its constructor names."""
    return config.build(**{name: value for name, value in offered.items() if config.takes(name)})


def _needs_auxiliary_fit(model: FitsAuxiliary, recipe: Recipe, folders: Folders) -> bool:
    """Return False if a saved model's weights will replace all that it fits. A user's own method always runs."""
    if not (isinstance(model, SkipsAuxiliary) and is_ours(model.fit_auxiliary.__module__)):
        return True
    return model.needs_auxiliary_fit([name for part in recipe.upstream for name in part.inherited_heads(folders)])


def build_model(recipe: Recipe, corpus: Corpus, folders: Folders, decoding: bool = False) -> Any:
    """Build the untrained model. Without `decoding`, the decoding keys keep their defaults, as they must in a fit."""
    torch.manual_seed(recipe.seed)
    node = recipe.model if decoding else recipe.model.without(*recipe.decoding_keys)
    encoder = _encoder(recipe, corpus, folders) if node.takes("encoder") else None
    optimization = recipe.optimizer.build()
    model = _build_with(node, encoder=encoder, optimization=optimization)
    model.origin = Origin(recipe.paper_key, recipe.labels.profile)
    if recipe.is_trained:
        model.optimization = optimization
    for name in node.parts:  # saved as the config has them
        if not isinstance(model.arguments[name], StoredPart):
            model.arguments[name] = node.arguments[name]
    if isinstance(model, FitsAuxiliary) and _needs_auxiliary_fit(model, recipe, folders):
        model.fit_auxiliary(corpus)
    if isinstance(model, Samples):
        model.use_seed(recipe.seed, corpus)
    for upstream in recipe.upstream:
        upstream.init_weights(model, folders)
    if recipe.lora and (adapted := encoder_of(model)):  # last, so that the weights above keep their names
        adapted.add_lora(recipe.lora)
    model.limit_batches(recipe.runtime.evaluation_tokens)
    return model


def build_pair(recipe: Recipe, folders: Folders, decoding: bool = False) -> tuple[Any, Any]:
    """Build the untrained model and its DataModule."""
    if recipe.datamodule is None:
        raise UserError("This model is a heuristic baseline, and is not trained. `legal-nlp train` scores it.")
    corpus = build_corpus(recipe, folders)
    model = build_model(recipe, corpus, folders, decoding)
    datamodule = _build_with(recipe.datamodule, corpus=corpus, model=model, seed=recipe.seed)
    if not isinstance(datamodule, pl.LightningDataModule):
        raise UserError(f"{recipe.datamodule.target} is no LightningDataModule. Derive it from a paper's.")
    for upstream in recipe.upstream:
        upstream.init_datamodule(datamodule, folders)
    return model, datamodule
