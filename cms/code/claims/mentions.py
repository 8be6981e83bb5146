"""Pick the paths, names and commands out of prose, and leave an outline of the words around them.

An outline is in lower case, with one capital for each mention: "N is defined in F".
"""

import re
from typing import NamedTuple
from urllib.parse import unquote

FILE = "F"
FOLDER = "D"  # or any path without an ending
NAME = "N"
WORD = "W"  # "CartTotal" without backticks: a name only if the sentence says so
OTHER = "C"  # any other code, which may be a command

SOURCE_ENDINGS = frozenset(
    "py pyi js jsx mjs cjs ts tsx mts cts go rs java c h cc cpp cxx hpp hh rb kt kts swift php "
    "scala cs dart ex exs erl lua zig hs ml clj vue svelte sh bash".split()
)
_ENDINGS = SOURCE_ENDINGS | set(
    "md mdx mdc rst txt adoc json jsonc json5 yaml yml toml ini cfg conf xml html css scss less "
    "sql proto graphql gql prisma tf gradle properties lock mk cmake nix ps1 bat zsh ipynb csv "
    "svg png jpg gif pdf j2 jinja tmpl astro csproj sln gemspec plist pyx example sample".split()
)
_FILE_NAMES = re.compile(
    r"(?:Make|Docker|[Jj]ust|Gem|Rake|Proc|Jenkins|Container)file(?:\.\w+)?|go\.(?:mod|sum|work)"
    r"|\.(?:\w+ignore|\w+rc|editorconfig|gitattributes|gitmodules|[a-z]+-versions?)"
)
_USUAL_FOLDERS = frozenset(
    "src lib app apps packages crates cmd internal pkg tests test spec docs scripts bin tools "
    "examples config .github . ..".split()
)
_NO_FILE = re.compile(
    r"(?:self|this|res|req|resp|response|request|process|console|os|np|pd|torch|window|express)\.\w+"
    r"|(?i:node|next|nuxt|vue|react|nest|three|d3|chart|ember|angular|alpine|solid|pdf)\.js"
    r"|[\w.-]+\.(?:com|org|net|io|dev|ai|app|co|in|rs|sh)/.*|.*(?:\.\.\.|//|\.[a-z]+/\.[a-z]{1,3}$).*"
)
_PATH = re.compile(
    r"(?P<path>(?:[A-Za-z]:(?=/))?[\w./][\w./+@-]*+)"
    r"(?:(?::L?|#L)(?P<line>\d{1,7})(?:[-–:,]L?\d+)*+\+?|(?:::?|#)(?P<name>[^\W\d][\w.:-]*+)(?:\(\)|\[.*\])?)?"
)
_NAME = re.compile(
    r"(?:(?:async )?(?:def|class|func|fn|function|struct|interface|type|enum|trait|const) )?"
    r"(?P<name>(?:[^\W\d]|\$)[\w$]*+(?:(?:\.|::|#|->)[^\W\d]\w*+)*+[?!]?|--[a-z][\w-]*+)(?:\(.*\))?"
)
_TOKEN = re.compile(
    r"(?<!`)(?P<ticks>`{1,2}+)(?P<code>[^`]{1,600}+)(?P=ticks)"
    r"|!?\[(?P<label>[^\[\]]{0,300}+)\](?:\(<?|(?<![^\n]\]):\ (?=\.))(?P<target>[^\s()<>]{1,500}+)>?(?: \"[^\"]{0,200}+\")?\)?"
    r"|<!--.{0,2000}?-->"
    r"|(?P<word>[^\s`\[\]()\"“”,;|!]++(?:\(\))?)",
    re.DOTALL,
)
_LOOKS_LIKE_CODE = re.compile(r"[^\W_]_+[^\W_]|^_+[a-z]|^[a-z]{2,}[A-Z][a-z]|\(\)$|^--")


class Mention(NamedTuple):
    kind: str
    text: str  # the path, the name without brackets, or the code
    start: int
    end: int
    line: int = 0  # that a path names
    name: str = ""  # that a path names, as in cart.py::total
    linked: bool = False  # a link or an import, which is seen from its document


def outline(text: str) -> tuple[str, dict[int, Mention]]:
    """The outline, and the mentions by their place in it."""
    parts: list[str] = []
    mentions: dict[int, Mention] = {}
    done = length = 0
    for token in _TOKEN.finditer(text):
        if token["word"] and token["word"].isalpha() and token["word"].islower():
            continue
        for mention in _mentions(token):
            between = _plain(text[done : mention.start])
            mentions[length + len(between)] = mention
            parts += (between, mention.kind)
            done, length = mention.end, length + len(between) + 1
    return "".join(parts) + _plain(text[done:]), mentions


def _plain(text: str) -> str:
    return re.sub(r"\s+", " ", re.sub(r'[*"“”]', "", text.lower().replace("’", "'")))


def _mentions(token: re.Match[str]) -> list[Mention]:
    start, end = token.span()
    if code := token["code"]:
        code = " ".join(code.split())
        name = _NAME.fullmatch(code)
        other = (
            Mention(NAME, name["name"], start, end) if name else Mention(OTHER, code, start, end)
        )
        return [path_in(code, start, end, quoted=True) or other]
    if token["target"]:
        return _link(token["label"], token["target"], start, end)
    if not token["word"]:
        return [Mention(OTHER, "", start, end)]
    word = token["word"].lstrip("*'")
    start, word = end - len(word), word.rstrip("*'.:?").removesuffix("'s")
    end = start + len(word)
    if word.startswith("@"):
        imported = path_in(word[1:], start, end, quoted=False)
        return [imported._replace(linked=True)] if imported and imported.kind == FILE else []
    if path := path_in(word, start, end, quoted=False):
        return [path]
    if name := _NAME.fullmatch(word):
        if _LOOKS_LIKE_CODE.search(word):
            return [Mention(NAME, name["name"], start, end)]
        if re.match(r"[A-Z][a-z]+(?:[A-Z]|\.[a-z]{3})", word):
            return [Mention(WORD, word, start, end)]
    return [Mention(OTHER, "", start, end)] if "://" in word else []


def _link(label: str, target: str, start: int, end: int) -> list[Mention]:
    path, _, anchor = unquote(target).partition("#")
    path = path.partition("?")[0]
    if (
        not re.fullmatch(r"[\w./][\w./+@ -]*", path)
        or _NO_FILE.fullmatch(path)
        or not path.strip("./")
    ):
        return [Mention(OTHER, "", start, end)]
    line = re.match(r"L(\d{1,7})", anchor)
    kind = FILE if _is_file(path) else FOLDER
    return [Mention(kind, path, start, end, int(line[1]) if line else 0, linked=True)]


def path_in(text: str, start: int, end: int, quoted: bool) -> Mention | None:
    found = _PATH.fullmatch(text.replace("\\", "/")) if len(text) < 400 else None
    if not found or _NO_FILE.fullmatch(path := found["path"]) or not path.strip("./"):
        return None
    folders, _, last = path.rpartition("/")
    if _is_file(path):
        if any(map(_is_file, folders.split("/"))):
            return None  # "a.py/b.py" is a choice
        if not quoted and not folders and re.fullmatch(r"[A-Z]\w+\.js|\w\.\w|[\d.]+\.\w+", last):
            return None
        name = (found["name"] or "").replace("::", ".")
        in_code = last.rpartition(".")[2] in SOURCE_ENDINGS
        written = text[: len(path)]
        return Mention(FILE, written, start, end, int(found["line"] or 0), name * in_code)
    if not folders or path != text or path[0] == "/":
        return None
    usual = path.partition("/")[0] in _USUAL_FOLDERS
    return Mention(FOLDER, path, start, end) if not last or (quoted and usual) else None


def _is_file(path: str) -> bool:
    name = path.rpartition("/")[2]
    stem, _, ending = name.rpartition(".")
    return bool(stem and ending in _ENDINGS and name not in (".d.ts",)) or bool(
        _FILE_NAMES.fullmatch(name)
    )
