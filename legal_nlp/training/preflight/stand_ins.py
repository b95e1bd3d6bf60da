"""Stand-ins for data sets and pretrained models that are not on this machine."""

from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from typing import Any, get_args

import huggingface_hub
import transformers
from msgspec.structs import replace

from legal_nlp.data import cail2020, cjrc, dureader, sfzy
from legal_nlp.data.task import Split, Task
from legal_nlp.errors import UnavailableError
from legal_nlp.nn.encoder import Encoder
from legal_nlp.nn.tokenizer import Tokenizer
from legal_nlp.training.preflight.sample import Pool, Sample, draw
from legal_nlp.training.recipe import ObjectConfig

_PAPERS = "legal_nlp.papers"
# For each corpus, a fictional one, and the questions or summaries in the splits of the paper profile.
_CORPORA = {
    "cjrc.corpus.CjrcFiles": ("CjrcDemo", 40_000, 6_000, 6_000),
    "cjrc.upstream.pretraining.SquadFiles": ("DemoArticles", 100_000, 1_400, 0),
    "transformer_g.corpus.Cail2020File": ("Cail2020Demo", 4_000, 500, 500),
    "transformer_g.upstream.pretraining.Cail2019Files": ("Cail2019Demo", 40_000, 500, 0),
    "bert_att.corpus.DuReaderFiles": ("DuReaderDemo", 270_000, 2_000, 10_000),
    "bert_att.upstream.warm_start.SquadQuestions": ("DemoArticles", 2_000, 200, 0),
    "summarizer.corpus.SummaryFile": ("SummaryDemo", 8_000, 500, 950),
    # As many pairs of the usual length as have the characters of its short ones.
    "summarizer.upstream.copying.CopyingPairs": ("CopyingPairs", 20_000, 500, 0),
    "summarizer.upstream.copying.CopyingFiles": ("CopyingPairs", 20_000, 500, 0),
}
_FILLER = ("双方此前素有往来，", "对上述经过各执一词。", "证人到庭陈述了当日所见，", "有关单据已经当庭出示。")
_LONGEST = 4  # times the usual length

_BERT = transformers.BertConfig, {"vocab_size": 21128}
_XLNET = {"vocab_size": 32000, "d_model": 768, "n_head": 12, "d_inner": 3072}
_SHAPES: dict[str, tuple[Any, dict[str, int]]] = {
    **dict.fromkeys(["google-bert/bert-base-chinese", "hfl/chinese-roberta-wwm-ext"], _BERT),
    **dict.fromkeys(["hfl/chinese-bert-wwm", "hfl/chinese-bert-wwm-ext"], _BERT),
    "hfl/chinese-xlnet-base": (transformers.XLNetConfig, _XLNET | {"n_layer": 12}),
    "hfl/chinese-xlnet-mid": (transformers.XLNetConfig, _XLNET | {"n_layer": 24}),
}
_CHARACTERS = [*range(0x21, 0x7F), *range(0x3001, 0x3012), *range(0xFF01, 0xFF20), *range(0x4E00, 0x9FA6)]
_CHARACTERS += range(0x20000, 0x23000)  # to fill a larger vocabulary


def _filler(characters: int) -> list[str]:
    return list(islice(cycle(_FILLER), max(characters, 0) // 10))


def _lengthened(record: Any, times: int) -> Any:
    """Pad a record to `times` the usual length of a real one. The text grows at its end, so offsets stay right."""
    match record:
        case cjrc.Judgment():
            return replace(record, text=record.text + "".join(_filler(600 * times - len(record.text))))
        case cail2020.Question():
            *before, (title, last) = record.context
            return replace(record, context=[*before, (title, [*last, *_filler(700 * times - len(record.text))])])
        case dureader.Question():
            more = ["".join(_filler(440))] * 3 * times
            pages = islice(cycle(record.documents), 5)
            return replace(record, documents=[replace(page, paragraphs=[*page.paragraphs, *more]) for page in pages])
    assert isinstance(record, sfzy.Judgment)
    text, summary = _filler(2600 * times - len(record.text)), _filler(280 - len(record.summary))
    return replace(record, text=record.text + "".join(text), summary=record.summary + "".join(summary))


def _fictional(data: dict[str, Any]) -> dict[str, Any]:
    """Return the config of a corpus's fictional counterpart. A pre-training corpus has another as its `target`."""
    if (path := data["_target_"].removeprefix(f"{_PAPERS}.")) not in _CORPORA:
        return data
    counterpart = f"{data['_target_'].rpartition('.')[0]}.{_CORPORA[path][0]}"
    kept = {key: data[key] for key in data.keys() & {"pseudo_support"}}
    return {"_target_": counterpart, **kept, **({"target": _fictional(data["target"])} if "target" in data else {})}


def fictional_sample(data: ObjectConfig, task: Task[Any, Any], size: int, of_paper_profile: bool) -> Sample | None:
    """Return a stand-in for a corpus, or None for a user's own. Its real size is known only for the paper profile."""
    path = data.target.removeprefix(f"{_PAPERS}.")
    if path not in _CORPORA or task.cases is None:
        return None
    _, *counts = _CORPORA[path]
    corpus, pools = ObjectConfig.of("data", _fictional({"_target_": data.target, **data.arguments})).build(), {}
    for split, count in zip(get_args(Split), counts, strict=True):
        records = draw(corpus.split(split)).records if count else []
        questions = max(sum(len(task.cases(record, {})) for record in records), 1)
        records = [_lengthened(record, 1 if number else _LONGEST) for number, record in enumerate(records)]
        pools[split] = Pool(records, count * len(records) / questions if of_paper_profile else None)
    return Sample(corpus, size, pools)


def is_downloaded(name: str) -> bool:
    files = ("model.safetensors", "pytorch_model.bin")
    return Path(name).is_dir() or any(isinstance(huggingface_hub.try_to_load_from_cache(name, f), str) for f in files)


@dataclass(frozen=True)
class RandomEncoders:
    folder: Path

    def like(self, name: str) -> str:
        """Return a folder with random weights of that model's shapes, and a vocabulary of as many characters."""
        if name not in _SHAPES:
            raise UnavailableError(f"There is no stand-in for {name}. Run this without --stand-ins, to download it.")
        config_class, shape = _SHAPES[name]
        folder = self.folder / "-".join(map(str, shape.values()))
        if not folder.exists():
            tokenizer = Tokenizer.from_characters(map(chr, _CHARACTERS[: shape["vocab_size"] - 100]))
            Encoder.from_config(config_class(**shape), tokenizer).save(folder)
        return str(folder)
