"""How large a user's input may be."""

from legal_nlp.errors import UserError

MOST_BYTES = 50 * 2**20
MOST_CHARACTERS = 200_000
LONGEST_QUESTION = 512


def check_size(name: object, size: int) -> None:
    if size > MOST_BYTES:
        raise UserError(f"{name} is over the limit of 50 MB, packed or unpacked. Save its text alone, or divide it.")


def check_length(name: object, characters: int) -> None:
    if characters > MOST_CHARACTERS:
        raise UserError(f"{name} is over the limit of {MOST_CHARACTERS:,} characters. Divide it into its judgments.")
