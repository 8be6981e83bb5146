"""Where a value ends, and whether it reads as a secret, a placeholder or a piece of code."""

import re
from functools import cache

from cms.text.strings import MARK as MARK

Span = tuple[int, int]

# A value is judged by its start, so that turning one down takes bounded time.
PROBE = 160

_PLAIN = r"""[^\s"'`\\,;&|<>)\]}\x1b“”‘’，。；、）]"""
# Punctuation belongs to a value only in its middle, and not where it leads to the next field.
_BARE = rf"{_PLAIN}+(?:(?:[,;&|>)\]}}]|<(?!/))(?![\w.-]{{0,40}}[=:]){_PLAIN}+){{0,16}}"
_QUOTED = (
    r'"(?P<double>[^"\\\n]*(?:\\.[^"\\\n]*){0,200})(?:"|\Z)'
    r"|'(?P<single>[^'\\\n]*(?:\\.[^'\\\n]*){0,200})(?:'|\Z)"
    r"""|\\{1,7}["'](?P<escaped>[^"'\\\n]*)(?:\\|\Z)"""
    r"|[`“‘](?P<ticked>[^`”’\n]*)(?:[`”’]|\Z)"
)
_VALUE = rf"""(?:[bru]?(?:\"\"(?="[^"])|''(?='[^']))?(?:{_QUOTED})|["']?(?P<bare>{_BARE}))"""

_PLACEHOLDER = r"""(?x)
    \[REDACTED | \[blob\] | [\s,;)] | \+(?![\w+/]{16}) | <[^<>]*(?:>|$) | \{ | \#\{ | \\\(
  | \$(?: [{(] | [A-Z_][A-Z0-9_]*(?![a-z0-9]) | [a-z_][A-Za-z_]*(?!\w) | \d$ )
  | %(?: \w+%$ | [sdvq]$ | \( )
  | (?: ~ | \.\.? )/ | /[A-Z]?[a-z._-]+(?:/|$) | [A-Z]:\\ | (?:https?|op|file|vault)://
  | .{0,12}(?: \.\.\. | … | \*\*\* )$ | [\W_]*$
  | (?i: (?:[a-z]{2,6}[._-]){0,2}x+$ | your[_ -] | redacted$ | env[(:.] ) | ssh-(?:ed25519|rsa)$
"""
_CODE = r"""(?x)
    [!&*@:.-]*[A-Za-z_$][\w$]*(?: (?:\??\.|::|->)[A-Za-z_$][\w$]* )*
    (?: !?\((?![^)]*\d[^)]*$) | !\[ | \[(?:$|\d+$|[a-z_:]) | <[A-Z&a-z] )
  | [!&*.]*[A-Za-z_$]+\d?(?: (?:\??\.|::|->)[A-Za-z_$]++\d{0,3}[A-Za-z_]*+ )+[!?.:]?$
  | [A-Za-z][a-z]{1,30}\d?(?: [._]{1,2}[a-z]{2,30}\d? ){1,8}[(\[]
  | [(\[] | /(?![A-Za-z0-9+/]{20})
"""
# Words with digits that programmers write all day.
_TECHNICAL = r"""(?ix)
    (?: base|sha|md|utf|u?int|float|aes|[hre]s|ed|rsa|oauth|argon|pbkdf|bytes|x|ipv|http|v|rfc )
    -?\d[\d.]*(?:[a-z]{0,2}|array|string|-[a-z-]+)$
  | [a-z_-]*(?:25519|p256[kr]1|oauth2|web3|base64|sha256)[a-z_-]*$
  | [\d.,]+-?[a-z]+(?:-[a-z]+)*$ | [a-z]+-\d+$ | .*\.[a-z]{1,4}(?::\d+)*$ | \d{4}-\d\d-\d\d
  | [\w.]{0,40}privatekey[a-z]{0,5}$ | \#[0-9a-f]{6}$ | \(\?: | \[\^?(?:a-z|0-9)
"""
_ORDINARY = frozenset(
    """a an and any are argument as at be before below blank bool boolean bytes can char correct
    default empty error false field flag for from here hidden if in incorrect instead int integer
    invalid is it long must new nil no none not null number object of off ok on only option
    optional or parameter prompt read required reset right safe same secure set short str string
    strong text that the to true type undefined unknown unset valid value varchar via void was
    weak when will with write wrong yes""".split()
)


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Compile on first use: most texts need few of the patterns, and the hook has no time."""
    return re.compile(pattern)


class Value:
    """The quoted or bare value at some position. `text` is its start, without quotes."""

    __slots__ = ("_match", "quoted", "text")

    def __init__(self, match: re.Match[str]) -> None:
        self._match = match
        self.quoted = match.lastgroup != "bare"
        self.text: str = match[match.lastgroup or 0]

    def span(self) -> Span:
        """The whole value, however long. Call it only for one that is to be redacted."""
        match = self._match
        if match.end() > match.endpos - 2:
            match = compiled(_VALUE).match(match.string, match.pos) or match
        return match.span(match.lastgroup or 0)

    def following(self) -> str:
        """The next few characters."""
        return self._match.string[self._match.end() : self._match.end() + 3]


def literal_at(text: str, at: int) -> Value | None:
    """The value that starts here, unless it is empty or stands in for one, as `$TOKEN` does."""
    match = compiled(_VALUE).match(text, at, at + PROBE)
    if not match:
        return None
    value = Value(match)
    return None if is_placeholder(value.text) else value


def is_placeholder(value: str) -> bool:
    return compiled(_PLACEHOLDER).match(value) is not None


def is_code(value: str) -> bool:
    """A call, a subscript, an attribute or a generic type."""
    return compiled(_CODE).match(value) is not None


def is_ordinary(value: str) -> bool:
    """A type, a constant, or a word that follows "password" in a sentence."""
    return value.lower().rstrip(".:?!") in _ORDINARY


def looks_secret(value: str) -> bool:
    """Neither a word nor a name: letters with digits or symbols, or a long jumble of letters."""
    value = value.rstrip(".:?!*")
    if len(value) < 6 or " " in value or not compiled("[A-Za-z]").search(value):
        return False
    if compiled(r"\d|[A-Za-z][!@#$%^*]+[A-Za-z]").search(value):
        return len(value) >= 32 or not compiled(_TECHNICAL).match(value)
    return looks_random(value)


def looks_random(value: str) -> bool:
    """Long, and switching between cases and digits more often than a name does."""
    switches = compiled(r"[a-z][A-Z]|[A-Za-z]\d|\d[A-Za-z]").findall(value)
    return len(value) >= 16 and len(switches) >= len(value) / 5
