"""Turn a word as written into the words that a program would get, as far as that can be known."""

import os
import re
from collections.abc import Callable

from cms.code.guard.braces import expand_braces
from cms.code.guard.places import absolute
from cms.text.globs import name_matches
from cms.text.quoting import end_of_quote, unquote
from cms.text.shell import end_of_substitution

UNKNOWN = "\0"  # in place of text that only running the call would tell; no path can hold it
MAX_VALUE = 200_000

# While a word is built, a backslash marks each of these that is quoted, and so means itself.
_MARKED = {ord(character): f"\\{character}" for character in "\\*?[{},"}
_BREAK = "\1"  # between the words that one value falls into
_NAME = r"[A-Za-z_]\w*|[\d@*#?!$-]"


class Scope:
    """What a subshell gets a copy of."""

    def __init__(self, folder: str, variables: dict[str, list[str]]) -> None:
        self.folder = folder  # '' if it is not known
        self.variables = variables  # each is a list, as an array is
        self.pushed: list[str] = []

    def copy(self) -> "Scope":
        return Scope(self.folder, dict(self.variables))

    def path(self, word: str) -> str:
        """The absolute path that a word names here, or ''."""
        if not word or UNKNOWN in word or not (self.folder or os.path.isabs(word)):
            return ""
        return absolute(word, self.folder)

    def value(self, name: str) -> list[str]:
        if name == "PWD":
            return [self.folder or UNKNOWN]
        return self.variables.get(name, [os.environ.get(name, UNKNOWN)])

    def set_arguments(self, words: list[str]) -> None:
        self.variables |= {str(n): [word] for n, word in enumerate(words, 1)}
        self.variables |= {"@": words, "*": words}


class Expander:
    def __init__(self, scope: Scope, run: Callable[[str], list[str]]) -> None:
        self.scope = scope
        self.run = run  # follows a substituted command, and gives the lines that it prints

    def words(self, written: str) -> list[str]:
        fields = self._marked(written, quoted=False).split(_BREAK)
        fields = [field for field in fields if field] or [""] * (written[:1] in "'\"")
        return [
            word
            for field in fields
            for choice in expand_braces(field)
            for word in self.matches(choice) or [_unmarked(choice)]
        ]

    def text(self, written: str, *, quoted: bool = False) -> str:
        """As one word, the way an assignment takes it. `quoted` text has no quotes of its own."""
        return _unmarked(self._marked(written, quoted)).replace(_BREAK, " ")[:MAX_VALUE]

    def matches(self, glob: str) -> list[str]:
        """The paths that exist. `**` is taken as zsh takes it."""
        if not _has_wildcard(glob) or not self.scope.path(glob):
            return []
        found = [""]
        for name in glob.split("/"):
            if not _has_wildcard(name):
                found = [f"{start}{_unmarked(name)}/" for start in found]
            elif name == "**":
                for start in found:  # it grows meanwhile
                    found += [p for p in self._inside(start, "*") if self._is_real_folder(p)]
            else:
                found = [path for start in found for path in self._inside(start, name)]
        return [path[:-1] for path in found if os.path.lexists(self.scope.path(path[:-1]))]

    def _is_real_folder(self, path: str) -> bool:
        place = self.scope.path(path[:-1])
        return os.path.isdir(place) and not os.path.islink(place)

    def _inside(self, start: str, glob: str) -> list[str]:
        try:
            names = sorted(os.listdir(self.scope.path(start or ".")))
        except OSError:
            return []
        shown = (name for name in names if name[0] != "." or glob[0] == ".")
        return [f"{start}{name}/" for name in shown if name_matches(glob, name)]

    def _marked(self, written: str, quoted: bool) -> str:
        parts, at, always_quoted = [], 0, quoted
        if written[:1] == "~" and not quoted:
            head = written.partition("/")[0]
            if head == "~" or head[1:].isalnum():
                parts, at = [os.path.expanduser(head).translate(_MARKED)], len(head)
        while at < len(written):
            start, pair = at, written[at : at + 2]
            at += 1
            if pair[0] == "\\" and (not quoted or pair[1:] in '$`"\\\n'):
                at += 1
                parts.append(pair[1:].strip("\n").translate(_MARKED))
            elif pair[0] == '"' and not always_quoted:
                quoted = not quoted
            elif not quoted and (pair[0] == "'" or pair == "$'"):
                at = max(end_of_quote(written, start), 0) or len(written)
                parts.append(unquote(written[start:at]).translate(_MARKED))
            elif pair[0] == "`" or pair in ("$(", "${") or (pair in ("<(", ">(") and not quoted):
                at = end_of_substitution(written, start)
                parts.append(_inserted(self._substituted(written[start:at]), quoted))
            elif pair[0] == "$" and (name := re.compile(_NAME).match(written, at)):
                at = name.end()
                parts.append(_inserted(self.scope.value(name[0]), quoted))
            else:
                parts.append(pair[0].translate(_MARKED) if quoted else pair[0])
        return "".join(parts)

    def _substituted(self, written: str) -> list[str]:
        if written.startswith("${"):
            return self._parameter(written[2:-1])
        if written.startswith("$(("):
            return [UNKNOWN]
        printed = self.run(written[1:-1] if written[0] == "`" else written[2:-1])
        return [UNKNOWN] if written[0] in "<>" else printed

    def _parameter(self, inside: str) -> list[str]:
        name = re.match(_NAME, inside)
        values, rest = (self.scope.value(name[0]), inside[name.end() :]) if name else ([], "?")
        if rest in ("", "[@]", "[*]") or rest.startswith(":?"):
            return values
        if rest.startswith((":-", ":=")):
            return [self.text(rest[2:])] if values in ([UNKNOWN], [""], []) else values
        if rest[0] in "%#" and len(values) == 1:
            return [_trimmed(values[0], rest)]
        return [UNKNOWN]


def _trimmed(value: str, how: str) -> str:
    """As by `${value%.*}` and its three relatives."""
    cuts = range(len(value) + 1) if len(value) < 1000 else range(0)
    from_end, longest = how[0] == "%", how[1:2] == how[0]
    for cut in reversed(cuts) if from_end != longest else cuts:
        taken, kept = (value[cut:], value[:cut]) if from_end else (value[:cut], value[cut:])
        if name_matches(how[1 + longest :], taken):
            return kept
    return value


def _inserted(values: list[str], quoted: bool) -> str:
    if quoted:
        return _BREAK.join(value.translate(_MARKED) for value in values)
    return _BREAK.join(word.replace("\\", "\\\\") for value in values for word in value.split())


def _unmarked(word: str) -> str:
    if "\\" not in word:
        return word
    return "\\".join(part.replace("\\", "") for part in word.split("\\\\"))


def _has_wildcard(word: str) -> bool:
    bare = word.replace("\\\\", "")
    return any(bare.count(mark) > bare.count(f"\\{mark}") for mark in "*?[")
