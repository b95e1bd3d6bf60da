"""Questions that are plainly about another case. A model would answer them of whoever is nearest."""

import re
from collections.abc import Iterable

from legal_nlp.judgments.rules.fragments import SURNAMES

_MASK = r"(?:\d{0,2}某|[xX×＊*]|\d(?![\d.,，]*[年月日时点万元个次名人岁级份张倍米克%％]|\d|[.,]\d))"
_MASKED = re.compile(rf"([{SURNAMES}]){_MASK}")
_CHARGE = re.compile(r"(?:构成|犯有?)[了过]?((?:(?!什么|何|哪|犯罪|构成)[\u4e00-\u9fff、]){2,24}?罪)(?![名行责])")


def names_a_stranger(question: str, text: str, parties: Iterable[str]) -> bool:
    """Return whether the question has a masked name, such as 李某, whose surname no one in the judgment has.

    A judgment that masks no name may have that person in full, so nothing is concluded from it.
    """
    if not (asked := set(_MASKED.findall(question))) or not _MASKED.search(text):
        return False
    known = set(re.findall(rf"([{''.join(asked)}])[\u4e00-\u9fff]?[某xX×＊*\d]", text))
    return bool(asked - known - {name[:1] for name in parties})


def names_another_charge(question: str, text: str) -> bool:
    """Return whether the question asks of a charge that the judgment never mentions."""
    return any(charge[:-1].replace("、", "") not in text.replace("、", "") for charge in _CHARGE.findall(question))
