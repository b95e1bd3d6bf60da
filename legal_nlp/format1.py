"""All that is needed to reuse the runs and models that earlier releases stored in format 1.

A class is hashed under a stable id, which is its path at the time. One that moves gets a line in `_IDS`, or has its
line changed on the left.
"""

import json
import lzma
import re
from collections.abc import Container, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from legal_nlp.files import sha256

_PAPERS = "legal_nlp.papers"
_IDS = {
    "bert_att.baselines.lead.Lead": "bert_att.answers.Lead",
    "bert_att.best.module.RunDataModule": "bert_att.picker.RunDataModule",
    "bert_att.module.BertAtt": "bert_att.model.BertAtt",
    "bert_att.module.MatchLstm": "bert_att.match_lstm.MatchLstm",
    "bert_att.module.PassageBidaf": "bert_att.baselines.PassageBidaf",
    "bert_att.module.PlainBert": "bert_att.baselines.PlainBert",
    "bert_att.best.module.RunPicker": "bert_att.picker.RunPicker",
    "bert_att.upstream.warm_start.DemoArticles": "bert_att.warm_start.DemoArticles",
    "bert_att.upstream.warm_start.SquadQuestions": "bert_att.warm_start.SquadQuestions",
    "cjrc.datamodule.GeneratorDataModule": "cjrc.generator.GeneratorDataModule",
    "cjrc.long_context.LongContext": "cjrc.burying.Burying",
    "cjrc.module.Bidaf": "cjrc.bidaf.Bidaf",
    "cjrc.module.CjrcReader": "cjrc.reader.CjrcReader",
    "cjrc.module.QuestionGenerator": "cjrc.generator.QuestionGenerator",
    "cjrc.module.SpanReader": "cjrc.span_reader.SpanReader",
    "cjrc.upstream.augmentation.Generate": "cjrc.augmentation.Generate",
    "cjrc.upstream.augmentation.GeneratedQuestions": "cjrc.augmentation.GeneratedQuestions",
    "cjrc.upstream.augmentation.Screen": "cjrc.augmentation.Screen",
    "cjrc.upstream.pretraining.DemoArticles": "cjrc.pretraining.DemoArticles",
    "cjrc.upstream.pretraining.SquadFiles": "cjrc.pretraining.SquadFiles",
    "summarizer.baselines.rules.Extract": "summarizer.rules.Extract",
    "summarizer.baselines.rules.Opening": "summarizer.rules.Opening",
    "summarizer.baselines.rules.Oracle": "summarizer.rules.Oracle",
    "summarizer.baselines.rules.TextRank": "summarizer.rules.TextRank",
    "summarizer.best.module.ClauseDataModule": "summarizer.picker.ClauseDataModule",
    "summarizer.datamodule.ExtractorDataModule": "summarizer.datamodules.ExtractorDataModule",
    "summarizer.datamodule.GeneratorDataModule": "summarizer.datamodules.GeneratorDataModule",
    "summarizer.module.BertGenerator": "summarizer.bert_generator.BertGenerator",
    "summarizer.module.Bertsum": "summarizer.extractor.Bertsum",
    "summarizer.best.module.ClausePicker": "summarizer.picker.ClausePicker",
    "summarizer.module.CopyNet": "summarizer.pointers.CopyNet",
    "summarizer.module.PointerGenerator": "summarizer.pointers.PointerGenerator",
    "summarizer.module.Xntl": "summarizer.xntl.Xntl",
    "transformer_g.module.OfficialBaseline": "transformer_g.baseline.OfficialBaseline",
    "transformer_g.module.TransformerG": "transformer_g.model.TransformerG",
    "transformer_g.upstream.pretraining.Cail2019Demo": "transformer_g.pretraining.Cail2019Demo",
    "transformer_g.upstream.pretraining.Cail2019Files": "transformer_g.pretraining.Cail2019Files",
}
_ID_OF = {f"{_PAPERS}.{path}": f"{_PAPERS}.{stable}" for path, stable in _IDS.items()}
_ID_OF["legal_nlp.training.launch.tracking.Wandb"] = "legal_nlp.training.tracking.Wandb"
_PATH_OF = {stable: path for path, stable in _ID_OF.items()}
# The classes of best/ are also imported from beside the paper's own, and stored configs name them there.
_PATH_OF |= {
    f"{_PAPERS}.{paper}.{module}.{name}": f"{_PAPERS}.{paper}.best.module.{name}"
    for paper, module, name in (
        ("bert_att", "module", "RunPicker"),
        ("bert_att", "datamodule", "RunDataModule"),
        ("summarizer", "module", "ClausePicker"),
        ("summarizer", "datamodule", "ClauseDataModule"),
    )
}


def stable_id(path: str) -> str:
    """Return the name under which the class at `path` is hashed and stored."""
    return _ID_OF.get(path, path)


def current_path(target: str) -> str:
    """Return where a class is now, given its path or its stable id."""
    return _PATH_OF.get(target, target)


def with_current_paths(config: Any) -> Any:
    """Update each `_target_` in a config, such as a stored step's."""
    if isinstance(config, list):
        return list(map(with_current_paths, config))
    if not isinstance(config, dict):
        return config
    return {k: current_path(str(v)) if k == "_target_" and v else with_current_paths(v) for k, v in config.items()}


@cache
def demo_judgments(split: str) -> list[dict[str, Any]]:
    """Return the validation or test judgments of the CJRC demo as format 1 worded them, to show its runs' errors."""
    return json.loads(lzma.decompress(Path(__file__).with_name("format1-demo.json.xz").read_bytes()))[split]


def with_auto_precision(identity: dict[str, Any]) -> dict[str, Any]:
    """Return a step's identity as the first release hashed it under `precision=auto`, before resolving that."""
    return identity | {"precision": "auto"}


def with_documentation(identity: dict[str, Any], folders: Iterable[Path]) -> dict[str, Any]:
    """Return a step's identity as it was hashed while the README in an encoder's folder still counted.

    A folder's checksum is its files' checksums, joined by spaces. It had all those that are not hidden.
    """
    text = json.dumps(identity)
    for folder in folders:
        sums = [sha256(file) for file in sorted(folder.iterdir()) if file.is_file() and not file.name.startswith(".")]
        for value in re.findall(r'"([0-9a-f]{64}(?: [0-9a-f]{64})*)"', text):
            if set(value.split()) < set(sums):
                text = text.replace(f'"{value}"', f'"{" ".join(sums)}"')
    return json.loads(text)


def is_demo_model(model: Path) -> bool:
    """Return whether a model that does not state its profile lies in a step of the demo profile."""
    config = model.resolve().parent / "config.yaml"
    return config.is_file() and b"\nprofile_name: demo" in config.read_bytes()


def current_weight_names(weights: Mapping[str, Any], names: Container[str]) -> Mapping[str, Any]:
    """Rename stored weights for a model whose state dict has `names`. In format 1 most had no `network.` prefix."""
    moved = {name for name in weights if name not in names and f"network.{name}" in names}
    if not moved:
        return weights
    return {f"network.{name}" if name in moved else name: weight for name, weight in weights.items()}
