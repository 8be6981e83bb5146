"""A claim about the code, a finding on it, and the form in which claims are stored."""

DEFINED_AT = "defined-at"
EXPORTED_FROM = "exported-from"
REEXPORTED_VIA = "reexported-via"
ENV_READ_AT = "env-read-at"
FLAG_READ_AT = "flag-read-at"
IMPORTS = "reverse-dependency-of"  # the subject is the file that imports
PATH_EXISTS = "path-exists"  # it has no subject
RUNNABLE = "runnable"  # the subject is a script's name, and the path the folder that it runs in
PREDICATES = (
    *(DEFINED_AT, EXPORTED_FROM, REEXPORTED_VIA, ENV_READ_AT, FLAG_READ_AT),
    *(IMPORTS, PATH_EXISTS, RUNNABLE),
)

# How far a text commits itself. The less it does, the more it takes to refute it.
STATED = "stated"  # written out, said outright ("is defined in"), or shown by a run that passed
IMPLIED = "implied"  # "`parse` in cart.py", or a path in passing
USED = "used"  # "the call to `parse` in cart.py": the name need only occur there
TENTATIVE = "tentative"  # "add it to cart.py": it counts if that file is there, or has moved
HEDGED = "hedged"  # an example, a plan, a denial or the past: verified, or else uncheckable
MALFORMED = "malformed"  # written out wrongly; its subject is the fault

VERIFIED = "verified"
MOVED = "moved"
REFUTED = "refuted"
UNCHECKABLE = "uncheckable"
# Only the hook finds this: a file has changed, and it has no time to parse it.
UNSURE = "unsure"


class Claim:
    __slots__ = ("folder", "line", "path", "predicate", "runner", "stance", "subject")

    def __init__(
        self,
        predicate: str,
        subject: str,
        path: str,
        line: int = 0,
        stance: str = STATED,
        folder: str = "",
        runner: str = "",
    ) -> None:
        self.predicate = predicate
        self.subject = subject
        self.path = path  # as written, so that a text can be given with a new place
        self.line = line  # 0 if it names none
        self.stance = stance
        # Where the path is seen from: '.' is the root. With '', any path that ends so will do.
        self.folder = folder
        self.runner = runner  # of a runnable, as in "npm run"; '' for any

    def __str__(self) -> str:
        """As it can be written out."""
        place = f"{self.path}:{self.line}" if self.line else self.path
        parts = (f"{self.runner} {self.subject}".strip(), place)
        return f"@{self.predicate}({', '.join(filter(None, parts))})"

    def __repr__(self) -> str:
        return f"<{self.stance} {self}{f' from {self.folder}' * bool(self.folder)}>"

    def stored(self) -> str:
        fields = (self.subject, self.path, self.line, self.stance, self.folder, self.runner)
        return "\t".join((self.predicate, *(" ".join(str(each).split()) for each in fields)))


class Finding:
    __slots__ = ("claim", "line", "path", "reason", "replaces", "verdict")

    def __init__(
        self, claim: Claim, verdict: str, reason: str = "", path: str = "", line: int = 0
    ) -> None:
        self.claim = claim
        self.verdict = verdict
        self.reason = reason  # a clause that can follow "because"
        self.path = path  # from the root: where it was verified, or has moved to
        self.line = line
        self.replaces = claim.path  # what the new place stands in for in the text, if anything

    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path

    def __repr__(self) -> str:
        return f"<{self.verdict} {self.claim} {self.place()} {self.reason}>"


def worst(findings: list[Finding]) -> Finding:
    """The one that decides what becomes of the text."""
    order = (REFUTED, UNSURE, MOVED, VERIFIED, UNCHECKABLE)
    return min(findings, key=lambda finding: order.index(finding.verdict))


def pack(claims: list[Claim]) -> str:
    return "\n".join(dict.fromkeys(claim.stored() for claim in claims))


def unpack(stored: str) -> list[Claim]:
    rows = (line.split("\t") for line in stored.split("\n") if line)
    return [Claim(a, b, c, int(line), d, e, f) for a, b, c, line, d, e, f in rows]
