"""How large a user's input may be."""

from legal_nlp.errors import UserError

MOST_BYTES = 50 * 2**20
MOST_TABLE_BYTES = 500 * 2**20  # of a spreadsheet, a JSON file or an XML file, which are read whole
MOST_CHARACTERS = 200_000
LONGEST_QUESTION = 512


def check_size(name: object, size: int) -> None:
    if size > MOST_BYTES:
        raise UserError(f"{name} is over the limit of 50 MB, packed or unpacked. Save its text alone, or divide it.")


def check_table_size(name: object, size: int) -> None:
    if size > MOST_TABLE_BYTES:
        raise UserError(
            f"{name} is over the limit of 500 MB, packed or unpacked. Save it as CSV or JSON Lines, which have none."
        )


def check_length(name: object, characters: int) -> None:
    if characters > MOST_CHARACTERS:
        raise UserError(f"{name} is over the limit of {MOST_CHARACTERS:,} characters. Divide it into its judgments.")
