"""The words that say what a prompt or a command is about."""

from cms.text.strings import word_table
from cms.text.words import STOPWORDS, words

# Words of any request to a coding agent. A fixed list serves a history of two sessions, whose
# word counts say nothing, as well as it serves a year's.
_EVERYDAY = STOPWORDS | frozenset(
    """able actually add added adding ahead already always another anything back bit call change
    changed changes check checking checks code come confirm continue correct correctly current
    currently done down else ensure even every everything exist existing exists file files final
    find fine first fix fixed fixes fixing following get gets getting give go going good got great
    hello help hey hi hmm instead issue issues keep know last later latest let lets like look
    looking looks made make many maybe mean might need needed needs new next nice nothing off ok
    okay one out output over pass passes passing please problem proceed project put quick quickly
    ran rather ready really rerun right run running runs say see seems show since something
    specific still stuff sure take tell thank thanks thing things think time today try trying two
    up updated use used uses using verify via want way well without work worked working works yeah
    yep yes yet better claude command commands repo repository thats theres whole shall step never
    full""".split()
)
# The routine around any change. It says which command is wanted, and never which code.
_ROUTINE = frozenset(
    """commit commits committed push pushed pull pr prs merge merged branch branches main master
    rebase git github ci review reviews comment comments feedback address addressed addressing
    update fail fails failing failed failure failures error errors test tests lint implement plan
    switch create""".split()
)
# One word for what goes by several.
_USUAL = word_table(
    lint="linter linters",
    type="typecheck typechecker typechecking",
    format="fmt formatter",
    build="compile rebuild",
    test="specs suite retest",
    deploy="ship redeploy deployment",
    start="launch",
    database="db",
    production="prod",
    dependencies="deps",
)


def _affirmed(found: list[str]) -> list[str]:
    """Without the topic that follows "don't", "do not" or "never"."""
    if "never" not in found and "dont" not in found and "don" not in found and "not" not in found:
        return found
    kept, negated, before = [], False, ""
    for word in found:
        if negated and word not in _EVERYDAY:
            negated = False
        else:
            kept.append(word)
        negated |= word in ("never", "dont") or (before, word) in (("don", "t"), ("do", "not"))
        before = word
    return kept


def topic_words(text: str, *, negated: bool = False) -> list[str]:
    """Each once, in order of appearance. `negated` keeps the "push" of "never push"."""
    if "://" in text:  # all addresses share their words
        text = " ".join(chunk for chunk in text.split() if "://" not in chunk)
    spoken = words(text) if negated else _affirmed(words(text))
    found = [word for word in dict.fromkeys(spoken) if word not in _EVERYDAY]
    return [w for w in dict.fromkeys(map(_USUAL.get, found, found)) if w[1:] and not w.isdigit()]


def is_routine(word: str) -> bool:
    return word in _ROUTINE


def subject_words(text: str) -> list[str]:
    """The topic words that tell one piece of work from another."""
    return [word for word in topic_words(text) if not is_routine(word)]
