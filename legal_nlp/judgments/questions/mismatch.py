"""Questions that are plainly about another case. A model would answer them of whoever is nearest."""

import re
from collections.abc import Iterable

# Common surnames, less those that are also words which stand before 某 or a number, such as 于, 向 and 方.
_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘蒋蔡余杜叶程苏魏吕丁沈姚卢姜崔钟谭陆汪范金石廖贾夏韦白"
    "邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵钱严覃武戴莫孔汤温康施牛樊葛邢齐乔伍庞颜倪庄聂章鲁岳翟殷詹申耿兰焦俞柳甘祝宁符舒阮柯"
    "梅童凌毕季裴霍涂苗谷盛曲翁冉骆蓝辛靳柴蒙鲍华喻祁蒲滕屈饶牟艾尤穆卓褚娄窦戚岑卜荣"
)
_MASK = r"(?:\d{0,2}某|[xX×＊*]|\d(?![\d.,，]*[年月日时点万元个次名人岁级份张倍米克%％]|\d|[.,]\d))"
_MASKED = re.compile(rf"([{_SURNAMES}]){_MASK}")
_CHARGE = re.compile(r"(?:构成|犯有?)了?((?:(?!什么|何|哪|犯罪|构成)[\u4e00-\u9fff、]){2,24}?罪)(?![名行责])")


def names_a_stranger(question: str, text: str, parties: Iterable[str]) -> bool:
    """Whether it has a masked name, such as 李某, whose surname no masked name or party of the judgment has.

    A judgment that masks no name may have that person in full, so nothing is concluded from it.
    """
    if not (asked := set(_MASKED.findall(question))) or not _MASKED.search(text):
        return False
    known = set(re.findall(rf"([{''.join(asked)}])[\u4e00-\u9fff]?[某xX×＊*\d]", text))
    return bool(asked - known - {name[:1] for name in parties})


def names_another_charge(question: str, text: str) -> bool:
    """Whether it asks of a charge that the judgment never mentions."""
    return any(charge[:-1].replace("、", "") not in text.replace("、", "") for charge in _CHARGE.findall(question))
