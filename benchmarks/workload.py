"""What every contender is given: the same real windows, round by round."""

import random
from dataclasses import dataclass

from legal_nlp.papers.cjrc.features import QuestionWindow
from legal_nlp.training.build import build_pair
from legal_nlp.training.launch.hardware import Hardware
from legal_nlp.training.parsing import recipe_of
from legal_nlp.training.recipe import Recipe

BATCH_SIZE = 8
MAX_LENGTH = 512
SORTED_BATCHES = 50  # `transformers` sorts by length within this many batches

Round = list[QuestionWindow]


@dataclass(frozen=True)
class Workload:
    overrides: list[str]
    rounds: list[Round]  # the first warms up

    @property
    def recipe(self) -> Recipe:
        return configure(self.overrides)


def configure(overrides: list[str]) -> Recipe:
    """Return the recipe of the paper's reader, with its sliding windows, on the `cpu` profile's data and encoder."""
    return recipe_of(
        [
            "profile=cpu",
            "model=cjrc_paper",
            "datamodule=cjrc_paper",
            "optimizer.lr=3e-5",
            "optimizer.head_lr_scale=1",
            f"model.max_length={MAX_LENGTH}",
            f"datamodule.batch_size={BATCH_SIZE}",
            "encoder.dropout=0.1",
            "trainer.max_epochs=1",
            "+trainer.limit_val_batches=0",
            *overrides,
        ]
    )


def hardware_of(recipe: Recipe) -> Hardware:
    """Choose the recipe's hardware, and set this process up as a job's is."""
    devices, runtime = recipe.devices, recipe.runtime
    hardware = Hardware.choose(devices.accelerator, runtime.precision, runtime.threads, devices.numbers[0])
    hardware.take_over_process()
    return hardware


def training_windows(overrides: list[str]) -> list[QuestionWindow]:
    recipe = configure([*overrides, "encoder.layers=1"])
    return list(build_pair(recipe, {})[1].training_examples())


def draw_rounds(windows: list[QuestionWindow], batches_in_rounds: list[int]) -> list[Round]:
    """Draw random windows for each round, in random order.

    They are drawn as batches that were sorted by length within a large pool. A contender that sorts a round
    gets those batches back, and so pads as little as it would in a whole epoch.
    """
    generator, batches = random.Random(0), list[Round]()
    while len(batches) < sum(batches_in_rounds):
        pool = sorted(generator.choices(windows, k=SORTED_BATCHES * BATCH_SIZE), key=len)
        batches += generator.sample(in_batches(pool), SORTED_BATCHES)
    rounds = [[window for _ in range(count) for window in batches.pop()] for count in batches_in_rounds]
    return [generator.sample(windows, len(windows)) for windows in rounds]


def in_batches(windows: list[QuestionWindow]) -> list[list[QuestionWindow]]:
    return [windows[start : start + BATCH_SIZE] for start in range(0, len(windows), BATCH_SIZE)]
