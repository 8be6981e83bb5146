"""A made-up project: its files, some much busier than others, and what is in them."""

import zlib
from random import Random

from made_up.stacks import Stack
from made_up.words import NAMES, SUBJECTS, Zipf, skewed

FILES = 1500
FOLDERS = 25
POOL_LINES = 4000


class Project:
    def __init__(self, cwd: str, stack: Stack, chance: Random) -> None:
        self.cwd, self.stack = cwd, stack
        folders = chance.sample(SUBJECTS, FOLDERS)
        stems = chance.sample(SUBJECTS, FILES)
        self.files = Zipf([f"src/{chance.choice(folders)}/{each}.{stack.suffix}" for each in stems])
        # Most bytes of a history are files' contents. As stretches of one pool they cost little.
        self._pool = self.new_code(chance, POOL_LINES).split("\n")
        self._lengths = {path: skewed(chance, 470, 600) for path in self.files.items}

    def new_code(self, chance: Random, lines: int) -> str:
        names = iter(NAMES.some(chance, 4 * lines))
        return "\n".join(
            line.format(a=f"{next(names)}_{next(names)}", b=next(names), c=next(names), n=number)
            for number, line in enumerate(chance.choices(self.stack.code, k=lines))
        )

    def lines_of(self, path: str) -> list[str]:
        length = min(self._lengths[path], POOL_LINES // 2)
        start = zlib.crc32(path.encode()) % (POOL_LINES - length)
        return self._pool[start : start + length]

    def excerpt(self, chance: Random, path: str, length: int) -> list[str]:
        lines = self.lines_of(path)
        start = chance.randrange(max(len(lines) - length, 1))
        return lines[start : start + length]
