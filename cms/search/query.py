"""Turn any string into weighted terms. No character of it is ever read as query syntax."""

import math
import sqlite3
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from cms.search.typos import nearest_words
from cms.search.vocabulary import exactly, starting_with
from cms.text.stems import stems
from cms.text.words import STOPWORDS, is_unspaced, words

MAX_QUERY_CHARS = 20_000  # the rest of a longer query is ignored
MAX_TERMS = 80  # of a long query, the most telling ones
MAX_PHRASES = 24
MAX_PHRASE_WORDS = 8
# In a longer query, a word that the history lacks is news rather than a typo.
TYPOS_UP_TO_WORDS = 12
MIN_BEGUN_CHARS = 2  # of a word that is still being typed
MAX_COMPLETIONS = 8
MAX_COMPLETED_PASSAGES = 10_000  # no further completion is tried, as the next key is coming

OTHER_FORM = 0.8  # "deploying" for "deploy"
GUESSED = 0.7  # a mended typo, or a word that only begins like the one typed
LONGER = 0.4  # "docker" while "dock" is being typed, and is a word of the history too
STOPWORD = 0.2
JOINED_PHRASE = 0.6  # `dry-run`, `app.py`
ADJACENT_PHRASE = 0.2  # two words that merely follow each other
HEADLINE = 2.0  # the first line of a long query is its subject


class Term(NamedTuple):
    weight: float
    forms: dict[str, float]  # indexed words that count as it, and for how much
    phrase: str = ""  # or else words that must stand in this order


class Query(NamedTuple):
    terms: list[Term]
    corrections: dict[str, str]
    unknown: int = 0  # how many of its telling words are nowhere in the index

    @property
    def size(self) -> int:
        """Its telling words."""
        return self.unknown + sum(not term.phrase for term in self.terms)

    @property
    def marked(self) -> set[str]:
        """The words to highlight in a hit."""
        return {form for term in self.terms if term.weight > STOPWORD for form in term.forms}


def parse_query(
    db: sqlite3.Connection, text: str, *, by_meaning: bool = False, typing: bool = False
) -> Query:
    """Where meaning has a say, a word that is two slips from a known one is taken as typed.

    While someone is `typing`, the word at the very end also finds those that begin with it.
    """
    is_unfinished = typing and text[-1:].isalnum()
    text = text[:MAX_QUERY_CHARS].strip()
    chunks = list(filter(None, map(words, text.split())))
    counts = Counter(word for chunk in chunks for word in chunk)
    is_long = len(counts) > TYPOS_UP_TO_WORDS
    headline = set(words(text.partition("\n")[0])) if is_long and "\n" in text else set()
    telling = [word for word in counts if word not in STOPWORDS] or list(counts)
    stem_of = stems(telling)
    typed: dict[str, list[str]] = {}
    for word in telling:
        typed.setdefault(stem_of[word], []).append(word)

    begun = chunks[-1][-1] if is_unfinished and chunks else ""
    ranked, corrections = [], {}
    for stem, found in _forms(db, typed).items():
        word = typed[stem][0]
        forms = {form: 1.0 if form in typed[stem] else OTHER_FORM for form in found}
        if begun in typed[stem] and len(begun) >= MIN_BEGUN_CHARS:
            longer = _completions(db, begun)
            forms = dict.fromkeys(longer, LONGER if found else GUESSED) | forms
            found = longer | found
        if not found and not is_long:
            found = _guesses(db, word, 1 if by_meaning else 2)
            forms = dict.fromkeys(found, GUESSED)
            if found and not is_unspaced(word[0]):
                corrections[word] = max(found, key=found.__getitem__)
        if found:
            weight = 1 + math.log(sum(counts[word] for word in typed[stem]))
            weight *= HEADLINE if headline.intersection(typed[stem]) else 1
            ranked.append((math.log(1 + sum(found.values())) / weight, Term(weight, forms)))
    terms = [term for _, term in sorted(ranked, key=lambda pair: pair[0])[:MAX_TERMS]]
    return Query(terms + _phrases(chunks, is_long), corrections, len(typed) - len(ranked))


def _phrases(chunks: list[list[str]], is_long: bool) -> list[Term]:
    weights = {}
    for before, after in pairwise(chunks):
        pair = {before[-1], after[0]}
        if not (pair & STOPWORDS if is_long else pair <= STOPWORDS and len(chunks) > 4):
            weights[f"{before[-1]} {after[0]}"] = ADJACENT_PHRASE
    for chunk in chunks:
        if len(chunk) > 1 and not (is_long and STOPWORDS.issuperset(chunk)):
            weights[" ".join(chunk[-MAX_PHRASE_WORDS:])] = JOINED_PHRASE
    best = sorted(weights, key=weights.__getitem__, reverse=True)[:MAX_PHRASES]
    return [Term(weights[phrase], {}, phrase) for phrase in best]


def _forms(db: sqlite3.Connection, typed: dict[str, list[str]]) -> dict[str, dict[str, int]]:
    """For each stem, the indexed words that have it."""
    near = {}
    for stem, spellings in typed.items():
        near[stem] = exactly(db, spellings)
        if len(stem) == 1 and is_unspaced(stem):  # the index holds such characters in pairs
            query = "SELECT term, doc FROM vocabulary WHERE term >= '\u0e00' AND instr(term, ?)"
            near[stem] = dict(map(tuple, db.execute(query, (stem,))))
        elif len(stem) > 2 and stem.isalpha():
            # The stemmer may have changed the last letter: "retry" and "retries" give "retri".
            near[stem] |= starting_with(db, stem[:-1] if stem[-1] in "ie" else stem)
        elif stem.isalpha():
            near[stem] |= exactly(db, [stem + end for end in ("", "e", "s", "es", "ed", "ing")])
    stem_of = stems([word for found in near.values() for word in found])
    return {
        stem: {
            word: n for word, n in found.items() if stem_of[word] == stem or is_unspaced(stem[0])
        }
        for stem, found in near.items()
    }


def _guesses(db: sqlite3.Connection, word: str, most_edits: int) -> dict[str, int]:
    """What a word that is nowhere in the history may have meant."""
    if len(word) < 4 or is_unspaced(word[0]):
        return {}
    if word.isalpha() and (near := nearest_words(db, word, most_edits)):
        meant = max(sorted(near), key=near.__getitem__)
        stem = stems([meant])[meant]
        return _forms(db, {stem: [meant]})[stem]
    return _completions(db, word)  # the start of a word or of a commit hash


def _completions(db: sqlite3.Connection, start: str) -> dict[str, int]:
    """The commonest words that begin so."""
    found: dict[str, int] = {}
    for word, passages in Counter(starting_with(db, start)).most_common(MAX_COMPLETIONS):
        if sum(found.values()) < MAX_COMPLETED_PASSAGES:
            found[word] = passages
    return found
