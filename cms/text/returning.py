"""Recognise a prompt that goes back to an earlier topic."""

from cms.text.words import words

OPENING_CHARS = 300
SUBJECT_WORDS = 6
_BACK = ("back to", "return to", "returning to", "resume", "pick up", "continue with", "revisit")
# "Roll back to" and "fall back to" are about the code.
_OF_CODE = frozenset(
    """roll rolled rolls rolling fall falls falling fell revert reverted reverts it them this
    that report write written send sent copy convert change set put link links redirect""".split()
)
_EARLIER = frozenset("previous prior earlier last original main parked other old first".split())
_TOPIC = frozenset(
    "topic task subject thread discussion conversation question thing work problem".split()
)
_PHRASES = (
    *("what we were", "what i was", "what you were", "where we were"),
    *("where we left", "where i left", "where you left"),
)
_ARTICLES = frozenset(("the", "our", "my", "that"))
_CLAUSE_ENDS = str.maketrans(dict.fromkeys(",;:?!", "\n"))


def returns_to(prompt: str) -> str | None:
    """'' for "back to the previous topic", "login bug" for "back to the login bug", else None."""
    text = prompt[:OPENING_CHARS].lower()
    if "where were we" in text:
        return ""
    if not any(cue in text for cue in _BACK):
        return None
    for clause in text.replace(". ", "\n").translate(_CLAUSE_ENDS).splitlines():
        for cue in _BACK:
            before, found, after = f" {' '.join(words(clause))} ".partition(f" {cue} ")
            if found and _OF_CODE.isdisjoint(before.split()[-1:]):
                return _subject(after)
    return None


def _subject(after: str) -> str | None:
    spoken = [word for word in after.split() if word not in _ARTICLES][:SUBJECT_WORDS]
    general = spoken[:1] and spoken[0] in _EARLIER and not _TOPIC.isdisjoint(spoken[1:2])
    if general or after.startswith(_PHRASES) or (len(spoken) == 1 and spoken[0] in _TOPIC):
        return ""
    from cms.text.topics import topic_words

    named = [word for word in spoken if word not in _TOPIC and word not in _EARLIER]
    return " ".join(topic_words(" ".join(named))) or None
