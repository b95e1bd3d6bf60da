"""What every contender is given: the same real windows, round by round."""

import random
from dataclasses import dataclass
from typing import Any

from legal_nlp.papers.cjrc.windows import Window
from legal_nlp.training.config import compose, instantiate, plain
from legal_nlp.training.fit import build

BATCH_SIZE = 8
MAX_LENGTH = 512
SORTED_BATCHES = 50  # `transformers` sorts by length within this many batches

Round = list[Window]


@dataclass(frozen=True)
class Workload:
    overrides: list[str]
    rounds: list[Round]  # the first warms up

    @property
    def config(self) -> dict[str, Any]:
        return configure(self.overrides)


def configure(overrides: list[str]) -> dict[str, Any]:
    """The `cpu` profile's data and encoder under the paper's reader: sliding windows, and no aids."""
    return plain(
        compose(
            [
                "profile=cpu",
                "recipe/cjrc=paper",
                f"model.max_length={MAX_LENGTH}",
                f"datamodule.batch_size={BATCH_SIZE}",
                "encoder.dropout=0.1",
                "trainer.max_epochs=1",
                "+trainer.limit_val_batches=0",
                *overrides,
            ]
        )
    )


def training_windows(overrides: list[str]) -> list[Window]:
    config = configure([*overrides, "encoder.layers=1"])
    return list(build(config, instantiate(config["data"]))[1].training_examples())


def draw_rounds(windows: list[Window], batches_in_rounds: list[int]) -> list[Round]:
    """Random windows, in random order.

    They are drawn as batches that were sorted by length within a large pool. A contender that sorts a round
    gets those batches back, and so pads as little as it would in a whole epoch.
    """
    generator, batches = random.Random(0), list[Round]()
    while len(batches) < sum(batches_in_rounds):
        pool = sorted(generator.choices(windows, k=SORTED_BATCHES * BATCH_SIZE), key=len)
        batches += generator.sample(in_batches(pool), SORTED_BATCHES)
    rounds = [[window for _ in range(count) for window in batches.pop()] for count in batches_in_rounds]
    return [generator.sample(windows, len(windows)) for windows in rounds]


def in_batches(windows: list[Window]) -> list[list[Window]]:
    return [windows[start : start + BATCH_SIZE] for start in range(0, len(windows), BATCH_SIZE)]
