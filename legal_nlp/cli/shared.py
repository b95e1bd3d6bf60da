"""Arguments that several commands take."""

import argparse

MODEL = "a name from `legal-nlp models`, a saved model's folder or zip, or hf://OWNER/NAME"


def add_hardware(command: argparse.ArgumentParser) -> None:
    command.add_argument("--device", choices=["auto", "cpu", "gpu"], default="auto")
    command.add_argument("--precision", choices=["auto", "fp32", "bf16", "fp16"], default="auto")


def add_trust(command: argparse.ArgumentParser) -> None:
    command.add_argument("--trust-code", action="store_true", help="run the code that a model of a user's class holds")
