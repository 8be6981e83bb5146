"""The indexed words that a word which is nowhere in the history may have meant."""

import sqlite3

from cms.search.vocabulary import exactly, initials, starting_with

_LATIN = "abcdefghijklmnopqrstuvwxyz0123456789"


def nearest_words(db: sqlite3.Connection, word: str, most_edits: int) -> dict[str, int]:
    """Few typos are in the first letter, so that is doubted last."""
    letters = _LATIN if word.isascii() else initials(db) + word
    later = [edit for at in range(1, len(word) + 1) for edit in _edits(word, at, letters)]
    found = exactly(db, later)
    if not found and most_edits > 1 and len(word) >= 8:
        found = _two_edits_away(db, word)
    if not found and len(word) >= 5:
        found = exactly(db, _edits(word, 0, letters))
    return found


def _edits(word: str, at: int, letters: str) -> list[str]:
    """With the letter at this place dropped, swapped with the next, replaced or pushed back."""
    before, here, after = word[:at], word[at : at + 1], word[at + 1 :]
    changed = [before + after, before + after[:1] + here + after[1:]]
    return changed + [before + new + rest for new in letters for rest in (after, here + after)]


def _two_edits_away(db: sqlite3.Connection, word: str) -> dict[str, int]:
    """Too many to look each one up, so all words with its first letter are read."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    known = starting_with(db, word[0])
    close = process.extract(word, list(known), scorer=OSA.distance, score_cutoff=2, limit=None)
    return {found: known[found] for found, distance, _ in close if distance == close[0][1]}
