"""Recognise a command by some of its words. The hook uses this, so it needs no `re`."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

NO_WAY_ROUND = "no way round is known"  # in place of a fix's remedy


def literal_words(command: str) -> list[str]:
    """Without its placeholders."""
    return [word for word in command.split() if "<" not in word]


def fits(words: "Sequence[str]", pattern: str) -> bool:
    """Whether a step begins as the pattern does and has all its words, placeholders aside."""
    wanted = literal_words(pattern)
    program = next((word for word in words if "=" not in word), "")
    begins = program == next((word for word in wanted if "=" not in word), None)
    return begins and set(words).issuperset(wanted)


def is_dead_end(words: "Sequence[str]", avoid: str, instead: str) -> bool:
    """Whether a step is the form to avoid, and lacks what the working form adds."""
    added = set(literal_words(instead)) - set(avoid.split())
    # A variable counts as set whatever its value.
    have = {*words, *(word.partition("=")[0] for word in words if word[:1].isupper())}
    mended = all(w in have or (w[0].isupper() and w.partition("=")[0] in have) for w in added)
    return fits(words, avoid) and not (added and mended)
