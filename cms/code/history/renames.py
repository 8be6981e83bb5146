"""Tell by their content which new files are old ones under another name."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from posixpath import basename, dirname, join, splitext
from typing import NamedTuple

from cms.code.index.reading import SKETCH_LINES

# Shares of the two files' lines that they have in common.
ALIKE = 0.45
ALIKE_NAMESAKES = 0.2
MAX_PAIRS = 250_000  # past that, only files of one name are compared


class Trace(NamedTuple):
    path: str
    digest: int  # 0 for an empty file
    sketch: bytes


def match(gone: list[Trace], new: list[Trace]) -> dict[str, str]:
    """Old paths with their new ones. Where two fit equally well, neither is chosen."""
    moves: dict[str, str] = {}
    for scored in (_identical, _similar):
        taken = set(moves.values())
        left = [each for each in gone if each.path not in moves]
        moves |= _clear_winners(list(scored(left, [e for e in new if e.path not in taken])))
    # An empty __init__.py goes where its neighbours went.
    folders = {dirname(old): dirname(path) for old, path in moves.items()}
    free = {each.path: each.digest for each in new}
    for path in moves.values():
        del free[path]
    for old, digest, _ in gone:
        if old not in moves and dirname(old) in folders:
            path = join(folders[dirname(old)], basename(old))
            if free.get(path) == digest:
                moves[old] = path
    return moves


def _identical(gone: list[Trace], new: list[Trace]) -> Iterator[tuple[float, str, str]]:
    by_digest = defaultdict(list)
    for each in new:
        by_digest[each.digest].append(each.path)
    for old, digest, _ in gone:
        if digest and len(by_digest[digest]) * len(gone) <= MAX_PAIRS:
            for path in by_digest[digest]:
                yield basename(old) == basename(path), old, path


def _similar(gone: list[Trace], new: list[Trace]) -> Iterator[tuple[float, str, str]]:
    by_name = defaultdict(list)
    few = len(gone) * len(new) <= MAX_PAIRS
    for each in new:
        by_name["" if few else basename(each.path)].append((each.path, _lines(each)))
    for each in gone:
        ours = _lines(each)
        for path, theirs in by_name["" if few else basename(each.path)][: MAX_PAIRS // len(gone)]:
            if not ours.isdisjoint(theirs):
                sample = sorted(ours | theirs)[:SKETCH_LINES]
                share = len((ours & theirs).intersection(sample)) / len(sample)
                namesakes = splitext(basename(path))[0] == splitext(basename(each.path))[0]
                if share >= (ALIKE_NAMESAKES if namesakes else ALIKE):
                    yield share + namesakes / 10, each.path, path


def _lines(trace: Trace) -> set[int]:
    return set(array("I", trace.sketch))


def _clear_winners(pairs: list[tuple[float, str, str]]) -> dict[str, str]:
    best: dict[str, float] = defaultdict(float)
    for score, *ends in pairs:
        for path in ends:
            best[path] = max(best[path], score)
    tops = Counter(path for score, *ends in pairs for path in ends if score == best[path])
    return {
        old: new
        for score, old, new in pairs
        if score == best[old] == best[new] and tops[old] == tops[new] == 1
    }
