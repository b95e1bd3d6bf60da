"""Numbers as a list or a power shows them."""

_DIGITS, _FINANCIAL = "零一二三四五六七八九", "零壹贰叁肆伍陆柒捌玖"
_ROMAN = {"M": 1000, "CM": 900, "D": 500, "CD": 400, "C": 100, "XC": 90, "L": 50, "XL": 40}
_ROMAN |= {"X": 10, "IX": 9, "V": 5, "IV": 4, "I": 1}
_SERIES = {  # the styles that have one character for each number, from 1
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "ideographZodiac": "子丑寅卯辰巳午未申酉戌亥",
    "ideographEnclosedCircle": "㈠㈡㈢㈣㈤㈥㈦㈧㈨㈩",
    "decimalEnclosedCircle": "".join(map(chr, range(0x2460, 0x2474))),
    "decimalEnclosedCircleChinese": "".join(map(chr, range(0x2460, 0x2474))),
    "decimalEnclosedParen": "".join(map(chr, range(0x2474, 0x2488))),
    "decimalEnclosedFullstop": "".join(map(chr, range(0x2488, 0x249C))),
}
_FIGURES = {"ideographDigital": "〇一二三四五六七八九", "taiwaneseDigital": "〇一二三四五六七八九"}
_FIGURES["decimalFullWidth"] = "０１２３４５６７８９"
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def _chinese(number: int, digits: str, units: str) -> str:
    places = zip(f"{number:04}", [*units, ""], strict=True)
    said = "".join(digits[int(digit)] + unit if digit != "0" else "零" for digit, unit in places)
    return said.strip("零").replace("零零", "零").removeprefix("一" * (10 <= number < 20))


def _roman(number: int) -> str:
    said = ""
    for letters, value in _ROMAN.items():
        count, number = divmod(number, value)
        said += letters * count
    return said


def numeral(number: int, style: str) -> str:
    """`style` is Word's name for it. A number that its style cannot show is given in digits, as Word gives it."""
    if style == "none":
        return ""
    if not 0 < number < 10_000:
        return str(number)
    if "Counting" in style:
        return _chinese(number, _DIGITS, "千百十")
    if "Legal" in style:
        return _chinese(number, _FINANCIAL, "仟佰拾")
    if style in ("lowerLetter", "upperLetter", "lowerRoman", "upperRoman"):
        rounds, letter = divmod(number - 1, 26)
        said = _roman(number) if style.endswith("Roman") else chr(ord("A") + letter) * (rounds + 1)
        return said.lower() if style.startswith("lower") else said
    if style in _FIGURES:
        return "".join(_FIGURES[style][int(digit)] for digit in str(number))
    return _SERIES.get(style, "")[number - 1 : number] or f"{number:0{2 if style == 'decimalZero' else 1}}"


def raised(text: str) -> str:
    """A superscript's digits, so that 10³ does not read as 103."""
    return text.translate(_RAISED) if text.strip().isdigit() else text
