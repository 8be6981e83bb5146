"""Pick the paths, names and commands out of prose, and leave an outline of the words around them.

An outline is in lower case, with one capital for each mention: "N is defined in F".
"""

import re
from typing import NamedTuple
from urllib.parse import unquote

from cms.code.claims.spelling import LINE, is_code, is_file, is_folder, is_link

FILE = "F"
FOLDER = "D"  # or any path without an ending
NAME = "N"
WORD = "W"  # "CartTotal" or "PORT" without backticks: a name only if the sentence says so
OTHER = "C"  # any other code, which may be a command

KIND = (
    r"(?:function|method|class|type|interface|struct|enum|trait|constant|helper|component|hook|"
    r"macro|decorator|fixture|dataclass|model|(?:environment |env )?var(?:iable)?|"
    r"(?:feature )?flag|option)(?:e?s)?"
)

_TOKEN = re.compile(
    r"(?P<plain>(?:(?!npm|pnpm|yarn|bun|mise|make|just)[a-z]++[,.:]?\s(?!is\sdefined))++)"  # fast
    r"|(?<!`)(?P<ticks>`{1,2}+)(?P<code>[^`]{1,600}+)(?P=ticks)"
    r"|!?\[(?:[^\[\]]|\[[^\[\]]*+\])*+\](?:\(|: (?=\.\.?/))"
    r"(?:<(?P<spaced>[^<>\n]++)>|(?P<target>[^\s()<>\[]++))(?: \"[^\"\[]*+\")?\)?"
    r"|<!--[^<]*?-->"
    r"|(?P<command>(?:(?:npm|pnpm|yarn|bun|mise) run|(?<=[Rr]un )(?:make|pnpm|yarn|npm)"
    r"|(?<=[Rr]un )just(?= \w++(?:[-_.,]|$))|npm(?= test\b))\s[a-z](?:[\w-]|:(?=\w))*+(?![./]\w))"
    r"|(?P<word>[^\s`\[\]()\"“”‘’,;|!…—，。、：（）]++(?:\(\))?)"
)
_PLACE = re.compile(
    r"(?P<path>(?:[A-Za-z]:(?=[/\\]))?[\w./\\][\w./\\+@-]*+)"
    rf"(?:{LINE}|(?:::?|#)(?P<name>[^\W\d][\w.:-]*+)(?:\(\)|\[.*\])?)?"
)
_NAME = re.compile(
    r"(?:(?:async )?(?:def|class|func|fn|function|struct|interface|enum|trait|const) )?"
    r"(?P<name>(?:[^\W\d]|\$)[\w$]*+(?:(?:\.|::|#|->)[^\W\d]\w*+)*+[?!]?|--[a-z][\w-]*+)(?:\(.*\))?"
)
_LOOKS_LIKE_CODE = re.compile(
    r"[^\W_]_++[^\W_]|^_++[a-z]+_*$(?<![a-z]_)|^[a-z]{2,}[A-Z][a-z]|\(\)$|^--"
)
_MAY_BE_CODE = re.compile(r"[A-Z][a-z]++(?:[A-Z]|\.[a-z]{3})|[A-Z]{3,}$")
_NAMED_BY_WHAT_FOLLOWS = re.compile(
    r"(?!(?i:the|this|that|each|every|an?|it|which|and)\s)"
    r"(?:[A-Z][a-z]++\s(?:class|struct|interface|enum|trait)\b|[A-Za-z]++\sis\sdefined)"
)
_MAX_WORD = 400


class Mention(NamedTuple):
    kind: str
    text: str  # the path, the name without brackets, or the code
    start: int = 0
    end: int = 0
    line: int = 0  # that a path names
    name: str = ""  # that a path names, as in cart.py::total
    linked: bool = False  # a link or an import, which is seen from its document


def outline(text: str) -> tuple[str, dict[int, Mention]]:
    """The outline, and the mentions by their place in it."""
    parts: list[str] = []
    mentions: dict[int, Mention] = {}
    done = length = 0
    for token in _TOKEN.finditer(text):
        if not token["plain"] and (mention := _mention(token)):
            between = _plain(text[done : mention.start])
            mentions[length + len(between)] = mention
            parts += (between, mention.kind)
            done, length = mention.end, length + len(between) + 1
    return "".join(parts) + _plain(text[done:]), mentions


def _plain(text: str) -> str:
    return re.sub(r"\s+", " ", re.sub(r"""[*"“”‘]|\B['’](?!s\b)""", "", text.lower())).replace(
        "’", "'"
    )


def _mention(token: re.Match[str]) -> Mention | None:
    start, end = token.span()
    mention: Mention | None
    if token["word"]:
        word = re.sub(r"^(?:\*\*|')+|^\*(?=\w.*\*)", "", token["word"][:_MAX_WORD])
        start, word = end - len(word), word.rstrip("*'.:?").removesuffix("'s")
        end = start + len(word)
        whole = len(token["word"]) < _MAX_WORD and token.string[end - 1 : end + 1] not in (
            "/[",
            "/(",
        )
        mention = _unquoted(word) if whole else None
        if (
            not mention
            and _NAMED_BY_WHAT_FOLLOWS.match(token.string, start)
            and not re.fullmatch(KIND, word)
        ):
            mention = Mention(WORD, word)
    elif code := " ".join((token["code"] or token["command"] or "").split()):
        name = _NAME.fullmatch(code)
        other = Mention(NAME, name["name"]) if name else Mention(OTHER, code)
        mention = _path(code, quoted=True) or _spaced_path(code) or other
    else:
        mention = _link(token["target"] or token["spaced"] or "")
    return mention and mention._replace(start=start, end=end)


def _unquoted(word: str) -> Mention | None:
    if word.startswith("@"):  # an import of CLAUDE.md's, or else a package
        imported = _path(word[1:], quoted=False)
        is_import = imported and imported.kind == FILE and not ("/" in word and is_code(word))
        return imported._replace(linked=True) if imported and is_import else None
    if path := _path(word, quoted=False):
        return path
    if (name := _NAME.fullmatch(word)) and _LOOKS_LIKE_CODE.search(word):
        return Mention(NAME, name["name"])
    if name and _MAY_BE_CODE.match(word):
        return Mention(WORD, word)
    return Mention(OTHER, "") if "://" in word else None


def _link(target: str) -> Mention:
    path, _, anchor = target[:_MAX_WORD].partition("#")
    path = unquote(path.partition("?")[0])
    if not is_link(path):
        return Mention(OTHER, "")
    line = re.match(LINE, f"#{anchor}")
    kind = FILE if is_file(path, quoted=True) else FOLDER
    return Mention(kind, path, line=int(line["line"]) if line else 0, linked=True)


def _path(text: str, quoted: bool) -> Mention | None:
    place = _PLACE.fullmatch(text)
    if place and is_file(path := place["path"], quoted):
        name = (place["name"] or "").replace("::", ".") * is_code(path)
        return Mention(FILE, path, line=int(place["line"] or 0), name=name)
    return (
        Mention(FOLDER, text)
        if place and place["path"] == text and is_folder(text, quoted)
        else None
    )


def _spaced_path(code: str) -> Mention | None:
    """`My App/view.py`, as against a command with a file."""
    first = code.partition(" ")[0]
    is_command = first.startswith(("./", "bin/")) or is_file(first, quoted=True) or " -" in code
    is_likely = "/" in code and ("/" in first or first.istitle()) and not is_command
    path = _path(code.replace(" ", "_"), quoted=True) if is_likely else None
    return path._replace(text=code[: len(path.text)]) if path and path.kind == FILE else None
