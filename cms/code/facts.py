"""What the index knows of a file. The hook reads these, so they are plain objects."""

DEFINITION = "definition"  # `detail` is what it is; `scope` is the class or function around it
IMPORT = "import"  # `detail` is the module as written; `name` is '' for the whole module
EXPORT = "export"  # `detail` is the module that the name is passed on from, or ''
ENV = "env"  # an environment variable is read
FLAG = "flag"  # a feature flag is read, or a command-line flag declared or read
RUNNABLE = "runnable"  # a script, target or task; `scope` is its runner
PACKAGE = "package"  # the name by which a workspace knows a manifest's folder

# In place of a name: all that a module has, or names that cannot be listed without running it.
ANY = "*"

# The `detail` of a definition. Many files share the names of the second group by chance.
DECLARED = ("function", "method", "class", "type", "module", "macro")
ASSIGNED = ("variable", "field")


class Fact:
    __slots__ = ("detail", "end", "kind", "line", "name", "scope")

    def __init__(
        self, kind: str, name: str, line: int, end: int = 0, scope: str = "", detail: str = ""
    ) -> None:
        self.kind = kind
        self.name = name
        self.line = line  # of the name, from 1
        self.end = end or line  # a definition's last line
        self.scope = scope
        self.detail = detail

    def __repr__(self) -> str:
        return f"Fact{(self.kind, self.name, self.line, self.end, self.scope, self.detail)}"
