"""Restore the full-width marks that a SentencePiece tokenizer has made half-width."""

import re
import unicodedata

_WIDE = dict(zip(",:;?!()", "，：；？！（）", strict=True))
_IN_NUMBER = re.compile(r"(?<=\d)[,:](?=\d)")  # as in 1,200 and 10:30


def _narrowed(character: str) -> str:
    narrow = unicodedata.normalize("NFKC", character).lower()
    return narrow if len(narrow) == 1 else character


def widened(text: str, source: str) -> str:
    """Restore full-width marks, writing each character as the source has it between the same neighbours.

    Any other mark is full-width, unless it stands inside a number or the source has only its narrow form.
    """
    source = "".join(source.split())
    theirs, ours = (f" {''.join(map(_narrowed, string))} " for string in (source, text))
    forms = {theirs[at : at + 3]: character for at, character in enumerate(source)}
    prose = _IN_NUMBER.sub("", source)
    usual = {narrow: wide for narrow, wide in _WIDE.items() if wide in prose or narrow not in prose}
    return "".join(
        forms.get(ours[at : at + 3]) or (character if _IN_NUMBER.match(text, at) else usual.get(character, character))
        for at, character in enumerate(text)
    )
