"""What a file offers to others, which is known only once all of it has been read."""

from collections.abc import Iterable

from cms.code.facts import ANY, DEFINITION, EXPORT, Fact

MAX_SOURCES = 8  # of one name, as under `try` and `except ImportError`


class Exports:
    def __init__(self) -> None:
        self._public: list[Fact] = []  # a listing takes their place
        self._named: list[tuple[str, int, str]] = []
        self._imports: dict[str, list[Fact]] = {}
        self._listed = False

    def define(self, definition: Fact) -> None:
        self._public.append(Fact(EXPORT, definition.name, definition.line, 0, definition.scope))

    def pass_on(self, imported: Fact) -> None:
        self._public.append(_through(imported, imported.name, imported.line))

    def bind(self, imported: Fact, public: bool) -> None:
        self._imports.setdefault(imported.name, []).append(imported)
        if public:
            self.pass_on(imported)

    def name(self, name: str, line: int, local: str) -> None:
        """Export as `name` what the file itself calls `local`."""
        self._named.append((name, line, local))

    def list_only(self, names: Iterable[tuple[str, int]]) -> None:
        self._listed = True
        self._named += [(name, line, name) for name, line in names]

    def facts(self, others: list[Fact]) -> list[Fact]:
        found = [] if self._listed else self._public
        stars = self._imports.pop(ANY, [])
        defined = {fact.name for fact in others if fact.kind == DEFINITION and not fact.scope}
        unexplained = False
        for name, line, local in self._named:
            sources = self._imports.get(local, [])[:MAX_SOURCES]
            found += [_through(imported, name, line) for imported in sources]
            if local in defined or not sources:
                found.append(Fact(EXPORT, name, line))
                unexplained |= local not in defined
        if self._listed and unexplained:  # a listed name may come from any star
            found += [_through(star, ANY, star.line) for star in stars]
        return list({(f.name, f.scope, f.detail): f for f in reversed(found)}.values())[::-1]


def _through(imported: Fact, name: str, line: int) -> Fact:
    return Fact(EXPORT, name, line, 0, imported.scope, imported.detail)
