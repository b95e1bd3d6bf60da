"""What the papers' corpora share."""

from typing import Any, ClassVar, get_args

from legal_nlp.data.task import Split
from legal_nlp.files import json_sha256


class Splits:
    def split(self, name: Split) -> Any:
        raise NotImplementedError


class DemoSplits(Splits):
    """A dataclass whose fields are the splits' sizes."""

    what: ClassVar[str]
    train: int
    validation: int
    test: int

    def describe(self) -> str:
        return (
            f"fictional {self.what}: {self.train} for training, {self.validation} for validation, {self.test} for test"
        )

    def checksums(self) -> dict[str, str | None]:
        return {name: json_sha256(self.split(name)) for name in get_args(Split)}
