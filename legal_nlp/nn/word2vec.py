"""word2vec as an encoder: a BERT of no layers, whose word embeddings are gensim's vectors of characters."""

import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from legal_nlp.bounds import Count
from legal_nlp.errors import UnavailableError, UserError
from legal_nlp.files import read_lines, runs_folder, sha256

if TYPE_CHECKING:
    from legal_nlp.nn.encoder import Encoder


def _read_vectors(path: Path) -> dict[str, list[float]]:
    """Read the single characters' vectors from a file in word2vec's text format, which may be huge."""
    vectors: dict[str, list[float]] = {}
    for number, line in enumerate(read_lines(path), start=1):
        word, _, rest = line.partition(" ")
        if len(word) == 1 and not word.isspace() and " " in rest.strip():  # the first line has two counts
            try:
                vectors.setdefault(word.lower(), [float(value) for value in rest.split()])
            except ValueError as error:
                raise UserError(f"{path}, line {number}: {error}. Give word2vec's text format.") from error
    if len({len(vector) for vector in vectors.values()}) != 1:
        raise UserError(f"{path} has no vectors of single characters, all of one width. Give word2vec's text format.")
    return vectors


@dataclass(frozen=True)
class Word2Vec:
    """Skip-gram vectors that are trained on the training texts, or else those of `file`."""

    file: str | None = None
    width: Count = 300
    window: Count = 5
    epochs: Count = 5

    @property
    def _path(self) -> Path:
        path = Path(self.file or "").expanduser()
        if not path.is_file():
            raise UnavailableError(f"{path} is missing. Check encoder.file, or make it null to train vectors.")
        return path

    def _train(self, texts: Iterable[str], threads: int) -> dict[str, Any]:
        import torch
        from gensim.models import word2vec  # slow to import

        runs_folder().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=runs_folder()) as file:  # gensim reads the texts several times
            file.writelines(" ".join(text.lower()).encode(errors="ignore") + b"\n" for text in texts)
            model = word2vec.Word2Vec(
                word2vec.LineSentence(file),
                vector_size=self.width,
                window=self.window,
                epochs=self.epochs,
                sg=1,
                min_count=1,
                workers=threads,
                seed=int(torch.randint(2**31, ())),
            )
        return dict(zip(model.wv.index_to_key, model.wv.vectors.tolist(), strict=True))

    def build(self, texts: Iterable[str]) -> "Encoder":
        return self.learn(texts, threads=1)  # more would make the result depend on their timing

    def learn(self, texts: Iterable[str], threads: int) -> "Encoder":
        import torch
        import transformers

        from legal_nlp.nn.encoder import Encoder
        from legal_nlp.nn.tokenizer import Tokenizer

        vectors = _read_vectors(self._path) if self.file else self._train(texts, threads)
        tokenizer, width = Tokenizer.from_characters(vectors), len(next(iter(vectors.values())))
        config = transformers.BertConfig(
            vocab_size=len(tokenizer), hidden_size=width, num_hidden_layers=0, hidden_dropout_prob=0.0
        )
        encoder = Encoder.from_config(config, tokenizer)
        embeddings = encoder.transformer.embeddings
        with torch.no_grad():
            embeddings.position_embeddings.weight.zero_()
            embeddings.token_type_embeddings.weight.zero_()
            for token, index in tokenizer.pretrained.get_vocab().items():
                vector = vectors.get(token.removeprefix("##"))
                if vector:
                    embeddings.word_embeddings.weight[index] = torch.tensor(vector)
        return encoder

    def describe(self) -> str:
        if self.file:
            return f"word2vec's character vectors from {Path(self.file).name}"
        return f"word2vec's character vectors of width {self.width}, trained on the training text"

    def checksums(self) -> dict[str, str | None]:
        return {"file": sha256(self._path)} if self.file else {}
