"""Numbers as they are printed before a list's items, or as a superscript."""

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
_DIGIT_SETS = {"ideographDigital": "〇一二三四五六七八九", "taiwaneseDigital": "〇一二三四五六七八九"}
_DIGIT_SETS["decimalFullWidth"] = "０１２３４５６７８９"
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def _chinese(number: int, digits: str, units: str) -> str:
    places = zip(f"{number:04}", [*units, ""], strict=True)
    text = "".join(digits[int(digit)] + unit if digit != "0" else "零" for digit, unit in places)
    text = text.strip("零").replace("零零", "零")
    return text.removeprefix("一") if 10 <= number < 20 else text


def _roman(number: int) -> str:
    text = ""
    for letters, value in _ROMAN.items():
        count, number = divmod(number, value)
        text += letters * count
    return text


def numeral(number: int, style: str) -> str:
    """Write a number in the style that Word calls `style`, or in digits if that style cannot show it."""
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
        text = _roman(number) if style.endswith("Roman") else chr(ord("A") + letter) * (rounds + 1)
        return text.lower() if style.startswith("lower") else text
    if style in _DIGIT_SETS:
        return "".join(_DIGIT_SETS[style][int(digit)] for digit in str(number))
    if number <= len(_SERIES.get(style, "")):
        return _SERIES[style][number - 1]
    return f"{number:02}" if style == "decimalZero" else str(number)


def superscript(text: str) -> str:
    """Return digits as superscript characters, so that 10³ does not read as 103. Other text is unchanged."""
    return text.translate(_SUPERSCRIPTS) if text.strip().isdigit() else text
