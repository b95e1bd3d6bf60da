"""`baseline=generative`: a pretrained encoder-decoder or decoder, fine-tuned to write the answer or the summary."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
import transformers
from torch import Tensor

from legal_nlp.bounds import Count
from legal_nlp.data.task import Corpus
from legal_nlp.errors import UnavailableError, UserError
from legal_nlp.metrics import audit
from legal_nlp.nn.lora import add_adapters, linear_layers, merged_weights
from legal_nlp.nn.sources import from_cache_or_hub, quietly
from legal_nlp.nn.spans import IGNORE_INDEX
from legal_nlp.papers.batching import Batch, Featurizer, pad, padding_mask
from legal_nlp.papers.datamodule import PaperDataModule
from legal_nlp.papers.module import TrainedModule
from legal_nlp.systems.formats import Query, TextFormat, fill
from legal_nlp.systems.replies import Reply, TextModel

log = logging.getLogger(__name__)

DEFAULT_LENGTH = 1024  # of a prompt, in tokens
_FOLDER = "transformer"  # in a saved model
_MOSTLY_KNOWN = 0.05  # the share of unknown tokens in the targets, above which a tokenizer does not suit the data


@dataclass(frozen=True)
class TextExample:
    id: str
    prompt: list[int]
    shortened: bool
    target: Sequence[int] = ()

    def __len__(self) -> int:
        return len(self.prompt) + len(self.target)


@dataclass
class TextBatch(Batch):
    examples: Sequence[TextExample]
    ids: Tensor  # (batch, length). A decoder's has the target after the prompt
    mask: Tensor  # (batch, length), 0 at padding
    labels: Tensor | None  # (batch, positions): the token that each position of the output should predict


def _load(name: str, revision: str | None, local_files_only: bool) -> tuple[Any, Any]:
    where: dict[str, Any] = {"revision": revision, "local_files_only": local_files_only, "trust_remote_code": False}
    unsuitable = UserError(f"{name} is no decoder or encoder-decoder that transformers has built in. Choose another.")
    try:
        config = transformers.AutoConfig.from_pretrained(name, **where)
    except ValueError as error:
        raise unsuitable from error
    seq2seq = config.is_encoder_decoder
    classes = (
        transformers.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING if seq2seq else transformers.MODEL_FOR_CAUSAL_LM_MAPPING
    )
    # A BERT has a class for generating too, but would be trained to read the tokens that it is to predict.
    is_encoder = type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING and not getattr(config, "is_decoder", False)
    if type(config) not in classes or (is_encoder and not seq2seq):
        raise unsuitable
    auto_class = transformers.AutoModelForSeq2SeqLM if seq2seq else transformers.AutoModelForCausalLM
    attention = "sdpa" if classes[type(config)]._supports_sdpa else "eager"
    transformer, loaded = auto_class.from_pretrained(
        name, dtype=torch.float32, attn_implementation=attention, use_kernels=False, output_loading_info=True, **where
    )
    if loaded["missing_keys"]:
        raise UserError(f"{name} has no weight {min(loaded['missing_keys'])}. Choose a model that can generate.")
    return transformer.train(), transformers.AutoTokenizer.from_pretrained(name, **where)


class TextFeaturizer(Featurizer):
    """Turns queries into token ids, for an encoder-decoder if `seq2seq` and else for a decoder."""

    def __init__(
        self, text_format: TextFormat, tokenizer: Any, prompt: str, seq2seq: bool, max_length: int, max_new_tokens: int
    ) -> None:
        self.text_format, self.tokenizer, self.prompt, self.seq2seq = text_format, tokenizer, prompt, seq2seq
        self.max_length, self.max_new_tokens = max_length, max_new_tokens
        # Chinese BARTs and GPT-2s have a BERT's tokenizer, which ends a text with [SEP].
        self.end_id = tokenizer.sep_token_id if tokenizer.eos_token_id is None else tokenizer.eos_token_id
        if self.end_id is None:
            raise UserError("This model's tokenizer has no token that ends a text. Choose another model.")
        self.pad_id = self.end_id if tokenizer.pad_token_id is None else tokenizer.pad_token_id

    def _ids(self, text: str, framed: bool) -> list[int]:
        return self.tokenizer(text, add_special_tokens=framed, split_special_tokens=True, verbose=False)["input_ids"]

    def _prompt_ids(self, query: Query) -> list[int]:
        prompt = fill(self.prompt, query)
        if self.seq2seq or not self.tokenizer.chat_template:
            return self._ids(prompt if self.seq2seq else f"{prompt}\n", framed=True)
        chat = self.tokenizer.apply_chat_template(
            [{"role": "user", "content": prompt}], add_generation_prompt=True, tokenize=False
        )
        return self.tokenizer(chat, add_special_tokens=False, verbose=False)["input_ids"]

    def fitted(self, query: Query) -> tuple[Query, TextExample]:
        """Return the query with as much of its text as fits, and its example. The rest of the prompt is never cut."""
        shown, ids = query, self._prompt_ids(query)
        while len(ids) > self.max_length:
            if not shown.text:
                raise UserError(f"The prompt and the question {query.id!r} leave no room. Raise model.max_length.")
            shown = query.shortened(int(0.98 * len(shown.text) * self.max_length / len(ids)))
            ids = self._prompt_ids(shown)
        return shown, TextExample(query.id, ids, shown is not query)

    def target_ids(self, target: str) -> list[int]:
        ids = self._ids(target, framed=self.seq2seq)
        return ids if ids[-1:] == [self.end_id] else [*ids, self.end_id]

    def prepare(self, records: Sequence[Any]) -> list[TextExample]:
        return [self.fitted(query)[1] for record in records for query in self.text_format.queries(record)]

    def collate(self, examples: Sequence[TextExample]) -> TextBatch:
        rows = [e.prompt if self.seq2seq else [*e.prompt, *e.target[:-1]] for e in examples]
        ids, mask = pad(list(map(np.array, rows)), self.pad_id), padding_mask(list(map(len, rows))).long()
        labels = None
        if examples[0].target:
            skipped = [0 if self.seq2seq else len(example.prompt) - 1 for example in examples]
            targets = [np.array([IGNORE_INDEX] * n + [*e.target]) for n, e in zip(skipped, examples, strict=True)]
            labels = pad(targets, IGNORE_INDEX)
        elif not self.seq2seq:  # a decoder writes on from the last column, so its prompts are padded on the left
            ids, mask = pad([np.array(row[::-1]) for row in rows], self.pad_id).flip(1), mask.flip(1)
        return TextBatch(list(map(len, examples)), examples, ids, mask, labels)

    @cached_property
    def _decodes_with_spaces(self) -> bool:
        return " " in self.tokenizer.decode(self._ids("11的11", framed=False)).strip()

    def reply(self, example: TextExample, ids: list[int], end_ids: Iterable[int]) -> Reply:
        """Return generated ids as a reply. One that reached the limit is counted, and is scored as far as it goes."""
        end = min((ids.index(token) for token in end_ids if token in ids), default=None)
        text = self.tokenizer.decode(ids[:end], skip_special_tokens=True).strip()
        if self._decodes_with_spaces:
            text = "".join(text.replace("##", "").split())
        found = {audit.SHORTENED: example.shortened, audit.CUT_OFF: end is None, audit.EMPTY: not text}
        return Reply(example.id, text or None, tuple(problem for problem, is_found in found.items() if is_found))


class Generative(TextModel, TrainedModule):
    """Fine-tunes a model of `transformers` on the reply to each prompt, and predicts with its own `generate`.

    Args:
        paper: the paper whose task it is given.
        name: the model, by its name on the hub or its folder.
        prompt: the input, with `{text}` and `{question}` in it. A decoder gets it in its chat template, if it has one.
        revision: on the hub.
        lora: the rank of LoRA adapters to train in place of the weights. They are merged when the model is saved.
        max_length: the tokens of a prompt. None is 1,024, or as many as the model has room for.
        max_new_tokens: the tokens of a reply. None is enough for the task, as far as the model has room.
        num_beams: for beam search. 1 is greedy search.
    """

    folder_keys = ("name",)
    decoding_keys = ("num_beams",)
    featurizer: TextFeaturizer

    def __init__(
        self,
        paper: str,
        name: str,
        prompt: str,
        revision: str | None = None,
        lora: Count | None = None,
        max_length: Count | None = None,
        max_new_tokens: Count | None = None,
        num_beams: Count = 1,
    ) -> None:
        super().__init__()
        self.use_format(paper, prompt)
        try:
            self.transformer, tokenizer = from_cache_or_hub(partial(_load, name, revision))
        except OSError as error:
            raise UnavailableError(
                f"The model {name} could not be loaded: {str(error).splitlines()[0]}\n"
                "Check the name and the network, or download it elsewhere and give model.name=FOLDER."
            ) from error
        self.seq2seq: bool = self.transformer.config.is_encoder_decoder
        lengths = self._lengths(name, max_length, max_new_tokens)
        self.featurizer = TextFeaturizer(self.text_format, tokenizer, prompt, self.seq2seq, *lengths)
        self.transformer.generation_config = self._generation_config(num_beams)
        if lora:
            add_adapters(self.transformer, lora, linear_layers(self.transformer))

    def _lengths(self, name: str, max_length: int | None, max_new_tokens: int | None) -> tuple[int, int]:
        """Return the most tokens of a prompt and of a reply. In a decoder they share the positions."""
        positions = getattr(self.transformer.config.get_text_config(), "max_position_embeddings", None) or 2**30
        max_new_tokens = max_new_tokens or min(self.text_format.reply_tokens, positions // 2)
        room = positions if self.seq2seq else positions - max_new_tokens
        max_length = max_length or min(DEFAULT_LENGTH, room)
        if not 0 < max_length <= room or max_new_tokens >= positions:
            raise UserError(f"{name} has {positions} positions. Lower model.max_length or model.max_new_tokens.")
        return max_length, max_new_tokens

    def _generation_config(self, num_beams: int) -> Any:
        """Keep only the published token ids. A penalty on repeats, or sampling, would spoil a quotation."""
        published, featurizer = self.transformer.generation_config, self.featurizer
        end_ids = [] if published.eos_token_id is None else np.ravel(published.eos_token_id).tolist()
        return transformers.GenerationConfig(
            bos_token_id=published.bos_token_id,
            decoder_start_token_id=published.decoder_start_token_id,
            eos_token_id=list(dict.fromkeys([featurizer.end_id, *end_ids])),
            pad_token_id=featurizer.pad_id,
            max_new_tokens=featurizer.max_new_tokens,
            num_beams=num_beams,
        )

    def forward(self, batch: TextBatch) -> Tensor:
        """Return the logits of each position of `batch.labels`: (batch, positions, vocabulary)."""
        labels = {"labels": batch.labels} if self.seq2seq else {}  # from which it makes the decoder's input
        return self.transformer(input_ids=batch.ids, attention_mask=batch.mask, use_cache=False, **labels).logits

    def loss(self, batch: TextBatch) -> Tensor:
        """Return the mean over examples of the mean loss of a reply's tokens."""
        assert batch.labels is not None
        is_target = batch.labels != IGNORE_INDEX
        losses = F.cross_entropy(self(batch)[is_target].float(), batch.labels[is_target], reduction="none")
        weights = (is_target / is_target.sum(dim=1, keepdim=True))[is_target]
        return (losses * weights).sum() / len(batch)

    def predict_step(self, batch: TextBatch) -> list[Reply]:
        generated = self.transformer.generate(input_ids=batch.ids, attention_mask=batch.mask)
        new = generated[:, 1 if self.seq2seq else batch.ids.shape[1] :].tolist()
        end_ids = self.transformer.generation_config.eos_token_id
        return [self.featurizer.reply(example, ids, end_ids) for example, ids in zip(batch.examples, new, strict=True)]

    def padded_tokens(self, examples: Sequence[TextExample]) -> int:
        longest = max(map(len, examples)) + self.featurizer.max_new_tokens
        return len(examples) * longest * self.transformer.generation_config.num_beams

    def replies(self, queries: Sequence[Query]) -> list[Reply]:
        return self.run([self.featurizer.fitted(query)[1] for query in queries])

    def write_files(self, folder: Path) -> None:
        """Write a folder that `transformers` loads by itself."""
        with quietly():
            self.transformer.save_pretrained(folder / _FOLDER, state_dict=merged_weights(self.transformer))
            self.featurizer.tokenizer.save_pretrained(folder / _FOLDER)
        for file in (folder / _FOLDER).glob("*.safetensors"):
            file.chmod(folder.stat().st_mode & 0o666)  # safetensors writes for the owner alone

    @staticmethod
    def arguments_in(folder: Path) -> dict[str, Any]:
        if not (folder / _FOLDER).is_dir():  # or else its path would be looked up on the hub
            raise UserError(f"{folder} is damaged: it has no {_FOLDER}/. Copy the whole folder again.")
        return {"name": str(folder / _FOLDER), "revision": None, "lora": None}


class GenerativeDataModule(PaperDataModule):
    """Serves each labelled query with its reply. One whose quotation does not fit in the prompt is left out."""

    featurizer: TextFeaturizer

    def __init__(self, corpus: Corpus, model: Generative, seed: int, batch_size: Count = 4) -> None:
        super().__init__(corpus, model, seed, batch_size)

    def _warn_of_unknown_tokens(self, examples: Sequence[TextExample]) -> None:
        unknown_id = self.featurizer.tokenizer.unk_token_id
        tokens = [token for example in examples for token in example.target if token != self.featurizer.end_id]
        if tokens and (share := tokens.count(unknown_id) / len(tokens)) > _MOSTLY_KNOWN:
            log.warning(
                "The tokenizer does not know %.0f%% of the replies' tokens. Choose a Chinese model.", 100 * share
            )

    def training_examples(self) -> list[TextExample]:
        featurizer, examples, left_out, cut = self.featurizer, [], 0, 0
        for record in self.corpus.split("train"):
            for query in featurizer.text_format.queries(record):
                if not query.target:
                    continue
                shown, example = featurizer.fitted(query)
                if query.quotation not in shown.text:
                    left_out += 1
                    continue
                target = featurizer.target_ids(query.target)
                cut += len(target) > featurizer.max_new_tokens
                examples.append(replace(example, target=target[: featurizer.max_new_tokens]))
        shortened = sum(example.shortened for example in examples)
        self.counts |= {"examples": len(examples), "shortened": shortened, "cut_replies": cut, "left_out": left_out}
        if shortened or cut or left_out:
            log.warning(
                "Of %d examples, %d have a shortened text and %d a shortened reply. %d more are left out, since their "
                "answers lie outside what fits. model.max_length and model.max_new_tokens are the limits.",
                *(len(examples), shortened, cut, left_out),
            )
        self._warn_of_unknown_tokens(examples)
        return examples
