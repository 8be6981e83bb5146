"""Tell a path by its spelling from a URL, a branch, a route, a product or an attribute chain."""

import re

LINE = r"(?::L?|#L)(?P<line>\d{1,7})(?:[-–:,C]L?\d++){0,100}+\+?"

_CODE = frozenset(
    "py pyi js jsx mjs cjs ts tsx mts cts go rs java c h cc cpp cxx hpp hh rb kt kts swift php "
    "scala cs dart ex exs erl lua zig hs ml clj vue svelte sh bash".split()
)
_ENDINGS = _CODE | set(
    "md mdx mdc rst txt adoc json jsonc json5 yaml yml toml ini cfg conf xml html css scss less "
    "sql proto graphql gql prisma tf gradle properties lock mk cmake nix ps1 bat zsh ipynb csv "
    "svg png jpg gif pdf j2 jinja tmpl astro csproj sln gemspec plist pyx example sample".split()
)
_FILE_NAME = re.compile(
    r"(?:Make|Docker|[Jj]ust|Gem|Rake|Proc|Jenkins|Container)file(?:\.\w+)?|go\.(?:mod|sum|work)"
    r"|\.(?:\w+ignore|\w+rc|editorconfig|gitattributes|gitmodules|[a-z]+-versions?)"
)
_USUAL_FOLDERS = frozenset(
    "src lib app apps packages crates cmd internal pkg tests docs scripts examples "
    ".github . ..".split()
)
_NO_NAME = re.compile(
    r"(?:self|this|res|req|resp|response|request|process|console|os|np|pd|window|express)\.\w+"
    r"|(?i:node|next|nuxt|vue|react|nest|three|d3|chart|ember|angular|alpine|solid|pdf)\.js"
    r"|\.(?:d|test|spec|stories|module|config|min)\.\w+"
)
_PRODUCT_OR_NUMBER = re.compile(r"[A-Z]\w+\.js|v?[\d.]+\.\w+|\w\.\w")
_ELSEWHERE = re.compile(
    r"[\w.-]+\.(?:com|org|net|io|dev|ai|app|co|in|rs|sh)/|.*(?:\.\.\.|//)"
    r"|(?:\.\./)+(?:blob|tree|issues|pulls?|wiki|releases|discussions|actions|security)\b"
)


def is_code(path: str) -> bool:
    return path.rpartition(".")[2] in _CODE


def is_file(path: str, quoted: bool) -> bool:
    *folders, name = path.replace("\\", "/").split("/")
    if not _is_file_name(name) or _ELSEWHERE.match(path) or any(map(_is_file_name, folders)):
        return False  # "a.py/b.py" is a choice
    if not folders and not quoted and _PRODUCT_OR_NUMBER.fullmatch(name):
        return False
    return bool(folders) or not _NO_NAME.fullmatch(name)


def is_folder(path: str, quoted: bool) -> bool:
    first, *rest = path.split("/")
    if not first or not rest or _ELSEWHERE.match(path) or not path.strip("./"):
        return False
    return not rest[-1] or (quoted and first in _USUAL_FOLDERS and "." not in rest[-1][1:])


def is_link(target: str) -> bool:
    """To a file of the project's. A page of a site that is built from it may have another name."""
    local = re.fullmatch(r"[\w.][\w./+@ -]*", target) and not _ELSEWHERE.match(target)
    return bool(local and target.strip("./")) and not target.endswith(".html")


def _is_file_name(name: str) -> bool:
    stem, _, ending = name.rpartition(".")
    return bool((stem and ending in _ENDINGS) or _FILE_NAME.fullmatch(name))
