"""Arguments that several commands take."""

import argparse

MODEL = "a saved model's folder, or a name from `legal-nlp models`"


def add_hardware(command: argparse.ArgumentParser) -> None:
    command.add_argument("--device", choices=["auto", "cpu", "gpu"], default="auto")
    command.add_argument("--precision", choices=["auto", "fp32", "bf16", "fp16"], default="auto")
