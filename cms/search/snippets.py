"""Find the part of a hit that matched, so that a surface can highlight it."""

import re

from cms.text.words import is_unspaced, words

SCANNED_CHARS = 20_000
_TOKEN = re.compile(r"[^\W_]+(?:\+\+|#)?")

Segment = tuple[str, bool]  # text, and whether it matched


def snippet(text: str, matched: set[str], width: int) -> list[Segment]:
    """One line of about `width` characters, around the place where most words match."""
    line = " ".join(text[:SCANNED_CHARS].split())
    spans = _spans(line, matched)

    def distinct_from(start: int) -> int:
        return len({word for low, high, word in spans if start <= low and high <= start + width})

    starts = [0, *(max(low - width // 5, 0) for low, _, _ in spans[:200])]
    start = min(max(starts, key=distinct_from), max(len(line) - width, 0))
    if start and (space := line.find(" ", start, start + width // 6)) >= 0:
        start = space + 1
    end = min(start + width, len(line))
    segments, position = [("…", False)] if start else [], start
    for low, high, _ in spans:
        if position < high <= end and start <= low:
            segments += [(line[position:low], False), (line[max(low, position) : high], True)]
            position = high
    return [*segments, (line[position:end] + "…" * (end < len(line)), False)]


def matching_words(text: str, matched: set[str]) -> set[str]:
    return matched.intersection(words(text))


def _spans(line: str, matched: set[str]) -> list[tuple[int, int, str]]:
    spans = []
    for token in _TOKEN.finditer(line):
        found = words(token[0])
        for word in matched.intersection(found):
            # Only the matching part of `parseCart` or of a run of Chinese, where it can be told.
            is_part = word != found[0] or is_unspaced(word[0]) or not token[0].isascii()
            offset = token[0].lower().find(word) if is_part else -1
            start = token.start() + offset
            spans.append((start, start + len(word), word) if offset >= 0 else (*token.span(), word))
    return sorted(spans)
