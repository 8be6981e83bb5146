"""Made-up language: a few words are very common and most are rare, by Zipf's law."""

import math
from collections.abc import Sequence
from itertools import accumulate, product
from random import Random

_GLUE = """the to and a is in that for it of this with I now we not on be so but are from as if
    when should will need can all has by then which there also""".split()
_TRADE = """test file error function check change update run add code type import config build fix
    request user data return value call use read path name command session branch commit state
    handler cache query database migration endpoint timeout connection json sql index module
    variable server client token response schema field method package script docs merge conflict
    rename refactor deploy docker install permission denied failed failing flaky unused linter
    pull push rebase create remove parse format retry queue worker cargo faster decide README
    TypeError ModuleNotFoundError""".split()
_SYLLABLES = """ba cor den fi gal hu jen ka lom mi nor pa quil ros sa tur vel wo xan yel zu bri
    clo dra fen gri mar nel pol ri sto tam ul ven wik or am es lin""".split()
_COINED = ["".join(parts) for length in (2, 3) for parts in product(_SYLLABLES, repeat=length)]
Random(0).shuffle(_COINED)


class Zipf:
    """Draws from `items`, the nth of them in proportion to 1 / n ** slope."""

    def __init__(self, items: Sequence[str], slope: float = 1.0) -> None:
        self.items = items
        self._sums = list(accumulate((rank + 2) ** -slope for rank in range(len(items))))

    def some(self, chance: Random, count: int) -> list[str]:
        return chance.choices(self.items, cum_weights=self._sums, k=count)

    def one(self, chance: Random) -> str:
        return self.some(chance, 1)[0]


WORDS = Zipf(_GLUE + _TRADE + _COINED, 1.25)
NAMES = Zipf(_TRADE[:50] + _COINED, 1.15)
SUBJECTS = _COINED[:3000]


def skewed(chance: Random, median: float, mean: float) -> int:
    """A size with a long tail, as nearly all sizes in a history have."""
    spread = math.sqrt(2 * math.log(mean / median))
    return math.ceil(min(median * chance.lognormvariate(0, spread), 25 * mean))


def phrase(chance: Random, words: int) -> str:
    return " ".join(WORDS.some(chance, words))


def prose(chance: Random, median: int, mean: int) -> str:
    """Sentences; their length in characters has about this median and mean."""
    words = WORDS.some(chance, 1 + skewed(chance, median, mean) // 6)
    sentences = (" ".join(words[at : at + 13]) for at in range(0, len(words), 13))
    return " ".join(f"{each[0].upper()}{each[1:]}." for each in sentences)


def identifier(chance: Random) -> str:
    return "_".join(NAMES.some(chance, 2))
