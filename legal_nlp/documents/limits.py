"""The limits on the size of a user's input, and the errors that name them."""

from legal_nlp.errors import UserError

MAX_BYTES = 50 * 2**20
MAX_TABLE_BYTES = 500 * 2**20  # of a spreadsheet, a JSON file or an XML file, which are read whole
MAX_CHARACTERS = 200_000
MAX_QUESTION = 512  # characters


def check_size(name: object, size: int) -> None:
    if size > MAX_BYTES:
        raise UserError(f"{name} is over the limit of 50 MB, packed or unpacked. Save its text alone, or divide it.")


def check_table_size(name: object, size: int) -> None:
    if size > MAX_TABLE_BYTES:
        raise UserError(
            f"{name} is over the limit of 500 MB, packed or unpacked. Save it as CSV or JSON Lines, which have none."
        )


def check_length(name: object, characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise UserError(f"{name} is over the limit of {MAX_CHARACTERS:,} characters. Divide it into its judgments.")
