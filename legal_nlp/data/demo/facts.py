"""Random people, places, dates and amounts, written as anonymised judgments write them."""

from random import Random

_SURNAMES = "赵钱孙李周吴郑王冯陈褚卫蒋沈韩杨朱秦尤许何吕施张孔曹严华"
_TOWNS = ("云溪", "松岚", "白鹭", "青禾", "望川", "临霞", "石鹿", "枫渡", "星湾", "竹涧")
_SITES = ("农贸市场", "汽车站", "文化广场", "中心医院门口", "滨河公园", "商业街", "物流园", "网吧")


class Facts:
    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self._surnames = rng.sample(_SURNAMES, 6)  # no two people in a case share one

    def pick(self, *options: str) -> str:
        return self.rng.choice(options)

    def coin(self, chance: float = 0.5) -> bool:
        return self.rng.random() < chance

    def person(self) -> str:
        return self._surnames.pop() + self.pick("某", "某某", "某甲", "某乙")

    def place(self) -> str:
        return self.pick(*_TOWNS) + self.pick("镇", "县", "区") + self.pick(*_SITES)

    def dates(self, count: int) -> list[str]:
        """Return dates in successive years."""
        year = self.rng.randint(2011, 2019)
        return [f"{year + i}年{self.rng.randint(1, 12)}月{self.rng.randint(1, 28)}日" for i in range(count)]

    def amount(self, low: int, high: int) -> str:
        return f"{self.rng.randint(low // 10, high // 10) * 10}元"
