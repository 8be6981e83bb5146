"""The statements of an instruction file: its list items and short paragraphs."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cms.code.claims.passages import PROSE, Passage, passages
from cms.text.words import words

MAX_CHARS = 500  # more is an explanation, and no statement
MIN_WORDS = 2  # with its context
STANDS_ALONE_WORDS = 7
SENTENCE_WORDS = 4  # enough, with a full stop
MAX_CONTEXT_CHARS = 80

_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)[ \t]*\n(?:.*\n){0,200}?(?:\1|\.\.\.)[ \t]*(?:\n|\Z)")
_OWN_MARKER = re.compile(r"<!-- cms:[\w-]+:(start|end) -->")
_REMARK = re.compile(r"<!--(?!\s*cms:)[^<>]*-->")
_COMMENT = re.compile(r"<!--.*?-->|^</?[a-zA-Z][^<>]*+>$", re.MULTILINE)
_BULLET = re.compile(r"(?:[-*+•]|\d{1,4}[.)])\s+(?:\[[ xX]\]\s+)?")
_HEADING = re.compile(r"#{1,6}\s+(?:\d+[.)]\s+)?|\s+#+$")
_BOLD_LINE = re.compile(r"(?:\*\*[^*]++\*\*|__[^_]++__):?")
_CODE_OR_EMPHASIS = re.compile(r"(`[^`]*+`)|(?<![\w*/])\*\*(?=[^\s*/])|(?<=[^\s*/])\*\*(?![*/])")
_LINK_ONLY = re.compile(r"(?:!?\[[^\]]*+\]\([^)]*+\)\s*+|@\S++\s*+|\[!\w+\])+")
_CONTENTS = re.compile(r"(?i)(?:table of )?contents|toc")
_BOILERPLATE = re.compile(
    r"(?i)this (?:file|document|guide) (?:provides|contains|gives|covers|defines|describes)\b"
)
_TITLE = re.compile(r"(?i)\S+\.md\b.*|(?:\w+ )?(?:notes|memory|instructions|overview|general)")
_LEANS = re.compile(r"(?:It|Its|This|That|These|Those|They|Then|Also|Otherwise|If so)\b|[a-z]")
_DENIAL = r"\b(?:never|do not|don['’]?ts?|must not|avoid|forbidden|not allowed|not to do)\b"
_TURNS_AROUND = re.compile(
    rf"(?i){_DENIAL}|\b(?:bad|wrong|anti-?patterns?|mistakes|deprecated|ask first)\b|❌|🚫"
)
_COMMANDS = """use run keep add write follow put make check update prefer place name test commit
    create include ensure read see set call start wrap document treat verify"""
_OPENS_A_RULE = r"(?:^|[.:;,] |\b(?:you|we) )"
# The first that fits the text, or else its context, gives the kind.
_KINDS = {
    "constraint": rf"{_OPENS_A_RULE}(?:{_DENIAL}|always|no \w+ing\b)|\bmust\b|禁止|不要|必须",
    "decision": r"\b(?:we (?:chose|decided)|decisions?:|was chosen|decided to)",
    "preference": r"\bprefer|\binstead of\b|\brather than\b|^use .{1,40}, not\b",
    "risk": r"\b(?:warning:|caution|beware|careful|gotchas?|pitfalls?|known issues?|flaky)",
    "guidance": rf"(?:^|[:,] )(?:{'|'.join(_COMMANDS.split())}) |\bshould\b",
    "architecture_note": r"\b(?:architecture|structure|layout|components|modules|stack|design)\b",
}
_FITS = {kind: re.compile(pattern, re.IGNORECASE) for kind, pattern in _KINDS.items()}


class Statement(NamedTuple):
    line: int
    kind: str
    text: str


def statements(text: str) -> Iterator[Statement]:
    """`text` has one kind of line end."""
    text = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text)
    lines = list(_for_agents(text.split("\n")))
    for passage in passages("\n".join(lines)):
        if passage.kind != PROSE or _is_a_heading(passage, lines) or passage.text[:1] == "|":
            continue
        said, leads = _plain(passage.text), [_plain(lead).rstrip(":：") for lead in passage.leads]
        if not _states_something(said) or any(map(_CONTENTS.fullmatch, leads)):
            continue
        whole = ": ".join([*_context(passage, said, leads), said])
        if len(words(whole)) >= MIN_WORDS:
            yield Statement(passage.line, _kind(whole, leads), whole)


def _for_agents(lines: list[str]) -> Iterator[str]:
    """With cms's own blocks and people's comments blank, so that lines keep their numbers."""
    inside = False
    for line in lines:
        marker = _OWN_MARKER.fullmatch(line.strip())
        inside = marker[1] == "start" if marker else inside
        yield "" if inside or marker or _REMARK.fullmatch(line.strip()) else line


def _is_a_heading(passage: Passage, lines: list[str]) -> bool:
    """A bold line is one, unless it is a whole rule."""
    below = "".join(lines[passage.line : passage.line + 1]).strip()
    is_underlined = len(below) >= 3 and not below.strip("-=|: ") and not _BULLET.match(passage.text)
    if is_underlined or _HEADING.match(passage.text):
        return True
    said = _plain(passage.text)
    is_a_rule = len(said.split()) >= 4 and (said[-1] in ".!" or _FITS["constraint"].search(said))
    return bool(_BOLD_LINE.fullmatch(passage.text)) and not is_a_rule


def _plain(markdown: str) -> str:
    text = " ".join(_COMMENT.sub(" ", markdown[: 4 * MAX_CHARS]).split())
    if opening := _BULLET.match(text):
        text = text[opening.end() :]
    elif _HEADING.match(text):
        text = _HEADING.sub("", text)
    return _CODE_OR_EMPHASIS.sub(lambda found: found[1] or "", text).strip()


def _states_something(said: str) -> bool:
    """What ends in a colon leads into a list or into code."""
    if len(said) > MAX_CHARS or not any(map(str.isalpha, said)) or said.endswith((":", "：")):
        return False
    return not (_LINK_ONLY.fullmatch(said) or _BOILERPLATE.match(said))


def _continues(passage: Passage) -> bool:
    """Whether it is an item under another item, or under a line that leads into its list."""
    nearest = "".join(passage.leads[-1:])
    leads_in = _BULLET.match(nearest) or nearest.rstrip("*_").endswith((":", "："))
    return bool(_BULLET.match(passage.text) and leads_in)


def _context(passage: Passage, said: str, leads: list[str]) -> list[str]:
    """The nearest lead for what is short or leans on it, and any that turns an item around."""
    continues = _continues(passage) and 0 < len("".join(leads[-1:])) <= MAX_CONTEXT_CHARS
    leads = [
        x.rstrip(".")
        for x in leads
        if x and len(x) <= MAX_CONTEXT_CHARS and not _TITLE.fullmatch(x)
    ]
    is_an_item = _BULLET.match(passage.text)
    turning = [lead for lead in leads[-2:] if is_an_item and _TURNS_AROUND.search(lead)]
    is_a_rule = _FITS["constraint"].match(said) and len(said.split()) > 2
    least = SENTENCE_WORDS if said.endswith((".", "。")) else STANDS_ALONE_WORDS
    is_short = len(said.split() if said.isascii() else words(said)) < least
    leans = _LEANS.match(said) or continues or (is_short and not is_a_rule)
    return list(dict.fromkeys(turning + leads[-1:] * bool(leans)))


def _kind(text: str, leads: list[str]) -> str:
    for kind, pattern in _FITS.items():
        if pattern.search(" ".join(leads[-2:]) if kind == "architecture_note" else text):
            return kind
    return "risk" if any(map(_FITS["risk"].search, leads[-1:])) else "note"
