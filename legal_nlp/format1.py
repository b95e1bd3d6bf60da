"""The name under which each of our classes is hashed: its path in format 1, wherever it has moved since.

These are stored format. A class that moves gets a line here, or has its line changed on the left.
"""

import json
import lzma
from functools import cache
from pathlib import Path
from typing import Any

_PAPERS = "legal_nlp.papers"
_IDS = {
    "bert_att.baselines.lead.Lead": "bert_att.answers.Lead",
    "bert_att.datamodule.RunDataModule": "bert_att.picker.RunDataModule",
    "bert_att.module.BertAtt": "bert_att.model.BertAtt",
    "bert_att.module.MatchLstm": "bert_att.match_lstm.MatchLstm",
    "bert_att.module.PassageBidaf": "bert_att.baselines.PassageBidaf",
    "bert_att.module.PlainBert": "bert_att.baselines.PlainBert",
    "bert_att.module.RunPicker": "bert_att.picker.RunPicker",
    "bert_att.upstream.warm_start.DemoArticles": "bert_att.warm_start.DemoArticles",
    "bert_att.upstream.warm_start.SquadQuestions": "bert_att.warm_start.SquadQuestions",
    "cjrc.datamodule.GeneratorDataModule": "cjrc.generator.GeneratorDataModule",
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
    "summarizer.datamodule.ClauseDataModule": "summarizer.picker.ClauseDataModule",
    "summarizer.datamodule.ExtractorDataModule": "summarizer.datamodules.ExtractorDataModule",
    "summarizer.datamodule.GeneratorDataModule": "summarizer.datamodules.GeneratorDataModule",
    "summarizer.module.BertGenerator": "summarizer.bert_generator.BertGenerator",
    "summarizer.module.Bertsum": "summarizer.extractor.Bertsum",
    "summarizer.module.ClausePicker": "summarizer.picker.ClausePicker",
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


def stable_id(path: str) -> str:
    return _ID_OF.get(path, path)


def current_path(target: str) -> str:
    """A config may name a class by its id, as the config.yaml of a stored step does."""
    return _PATH_OF.get(target, target)


def with_current_paths(config: Any) -> Any:
    if isinstance(config, list):
        return list(map(with_current_paths, config))
    if not isinstance(config, dict):
        return config
    return {k: current_path(str(v)) if k == "_target_" and v else with_current_paths(v) for k, v in config.items()}


@cache
def demo_judgments(split: str) -> list[dict[str, Any]]:
    """Return the validation or test judgments of the CJRC demo as format 1 worded them, to show its runs' errors."""
    return json.loads(lzma.decompress(Path(__file__).with_name("format1-demo.json.xz").read_bytes()))[split]
