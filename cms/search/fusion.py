"""Join what the words found with what the meaning found, in BM25's units."""

from collections import defaultdict
from collections.abc import Callable, Collection

from cms.search import scoring
from cms.search.kinds import Key, key_of
from cms.search.matching import Matches

Near = tuple[int, int, int, float]  # a passage's kind, ref and origin, and its likeness, up to 1
# Among passages of these kinds and origins, at most so many of the nearest to one query.
Nearest = Callable[[Collection[int], Collection[int], int], list[Near]]

CANDIDATES = 2000


def fuse_passages(matches: Matches, near: list[Near], words: int) -> None:
    whole, scores = matches.whole, matches.passages
    weight = scoring.meaning_weight(words) * whole
    bonus = {
        key: scoring.implied_likeness(share) - scoring.MIN_LIKENESS
        for key, share in _with_most_words(matches).items()
    }
    for kind, ref, _, likeness in near:
        key = key_of(kind, ref)
        matches.likeness[key] = likeness
        bonus[key] = max(likeness - scoring.MIN_LIKENESS, bonus.get(key, 0))
    for key, excess in bonus.items():
        scores[key] = scores.get(key, 0) + weight * excess


def fuse_sessions(
    matches: Matches, near: list[Near], words: int, session_of: dict[int, int]
) -> None:
    excesses: dict[int, list[float]] = defaultdict(list)
    for kind, ref, origin, likeness in sorted(near, key=lambda each: -each[3]):
        session = session_of[origin]
        excesses[session].append((likeness - scoring.MIN_LIKENESS) * scoring.ABOUT_SESSION[kind])
        matches.best_in_session.setdefault(session, key_of(kind, ref))
    scale = max([matches.whole, *matches.sessions.values()])
    weight = scoring.meaning_weight(words) * scoring.SESSION_MEANING * scale
    for session, found in excesses.items():
        best = sorted(set(found), reverse=True)
        excess = sum(each * share for each, share in zip(best, scoring.SESSION_BEST, strict=False))
        matches.sessions[session] = matches.sessions.get(session, 0) + weight * excess


def _with_most_words(matches: Matches) -> dict[Key, float]:
    """Each with its share of them. It must have one of the rarest, so no other is looked at."""
    left, candidates = sum(part for part, _ in matches.holders), set[Key]()
    least = scoring.IMPLIES_FROM * matches.whole
    for part, keys in sorted(matches.holders, key=lambda each: -each[0]):
        if left > least:
            candidates.update(keys)
        left -= part
    held = {key: sum(p for p, keys in matches.holders if key in keys) for key in candidates}
    return {key: part / matches.whole for key, part in held.items() if part > least}
