"""Whether a document says all that a stated memory says. In doubt it does not.

A line said twice costs a few tokens. One that is held back by mistake is lost to the session.
"""

from cms.text.words import STOPWORDS, words

MIN_SHARE = 0.5  # of a sentence's terms, unless the memory's follow one another in it
MAX_SENTENCES = 40  # that are looked at closely, for each of the memory's
_NEGATIONS = frozenset("never not t dont no avoid stop without instead rather".split())
# With one of these, the same words in another order say something else.
_RELATIONS = frozenset("before after over than from into then until above below".split())
_FILLERS = (STOPWORDS - _RELATIONS - {"only", "all", "or"}) | frozenset(
    "always must please use uses used using make sure important note remember ever need".split()
)
_ENDINGS = ("ing", "ed", "es", "s", "e")

Term = tuple[str, bool]  # a word's stem, and whether it is denied


def restates(memory: str, document: str) -> bool:
    if memory.endswith("…"):  # it was cut, and the rest is unknown
        return False
    lowered = document.lower()
    said = [(sentence, terms) for sentence in _sentences(memory) if (terms := _terms(sentence))]
    return bool(said) and all(_is_in(*each, document, lowered) for each in said)


def _is_in(sentence: str, wanted: list[Term], document: str, lowered: str) -> bool:
    # Accents are gone from terms, so only some of them can be sought in the text as it is.
    sought = [stem for stem, _ in wanted if stem in sentence.lower()]
    if not all(stem in lowered for stem in sought):
        return False
    looked_at = 0
    for lead, passage in _passages(document):
        if not all(stem in f"{lead} {passage}".lower() for stem in sought):
            continue
        for theirs in _sentences(passage):
            if _covers(_terms(theirs), _terms(lead), _is_denial(lead), wanted):
                return True
            if (looked_at := looked_at + 1) > MAX_SENTENCES:
                return False
    return False


def _covers(terms: list[Term], lead: list[Term], denied: bool, wanted: list[Term]) -> bool:
    if denied:  # an item under "Never:"
        terms = [(stem, True) for stem, _ in terms]
    own = [term for term in wanted if term in terms or term not in lead]
    if not own or not set(own) <= set(terms):
        return False
    places = [terms.index(term) for term in dict.fromkeys(own)]
    numbers = [stem for stem, _ in own if stem.isdigit()]
    if numbers and numbers != [stem for stem, _ in terms if stem.isdigit()]:
        return False
    is_ordered = numbers[1:] or any(stem in _RELATION_STEMS for stem, _ in own)
    if is_ordered and places != sorted(places):
        return False
    is_one_stretch = len(places) > 2 and max(places) - min(places) < len(places)
    return is_one_stretch or len(places) >= MIN_SHARE * len(set(terms))


def _passages(document: str) -> list[tuple[str, str]]:
    """Each paragraph or list item on one line, after the heading or lead-in above it."""
    found: list[tuple[str, str]] = []
    lead, goes_on = "", False
    for line in map(str.strip, document.splitlines()):
        if line.startswith("#") or line.rstrip("*").endswith(":"):
            found.append((lead, line))
            lead, goes_on = line, False
        elif goes_on and line[:1].islower():
            found[-1] = (lead, f"{found[-1][1]} {line}")
        elif goes_on := bool(line):
            marker, _, rest = line.partition(" ")
            found.append((lead, rest if marker.rstrip(".)").isdigit() else line))
    return found


def _sentences(text: str) -> list[str]:
    return text.replace("! ", ". ").replace("。", ". ").split(". ")


def _is_denial(lead: str) -> bool:
    spoken = words(lead)
    return len(spoken) <= 5 and not _NEGATIONS.isdisjoint(spoken)


def _terms(sentence: str) -> list[Term]:
    """A denial reaches to the end of its clause."""
    terms = []
    for mark in (";", ":", " but ", " - ", "—", "(", ")"):
        sentence = sentence.replace(mark, ",")
    for clause in sentence.split(","):
        denied = False
        for word in words(clause):
            denied |= word in _NEGATIONS
            if word not in _NEGATIONS and word not in _FILLERS:
                terms.append((_stem(word), denied))
    return terms


def _stem(word: str) -> str:
    for ending in _ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            return word.removesuffix(ending)
    return word


_RELATION_STEMS = frozenset(map(_stem, _RELATIONS))
