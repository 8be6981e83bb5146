"""A moment at which the hook may speak, and what is known of the session then."""

from cms.context.hints import Hint
from cms.context.items import FILE_KEY
from cms.settings import Settings
from cms.store.readonly import Connection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from cms.code.claims.claim import Finding
    from cms.context.grounding import Ground

PassedOver = tuple[str, str, str, str]  # a line that was passed over: id, type, text and why


class Request:
    """Each of the first fields that is set asks for one kind of line."""

    def __init__(self, folders: list[str], session: str = "") -> None:
        self.briefing = ""  # 'full', 'compact' or 'short'
        self.prompt = ""
        self.error = ""  # the output of a command that failed
        self.suspected_error = ""  # or of one whose exit status is hidden
        self.edited = ""  # the paths of files, with a NUL between them
        self.read = ""
        self.about_to_run = ""
        self.command = ""  # the one that gave the error
        self.folders = folders  # where the agent is, then where its session began
        self.session = session
        self.client = "claude"  # or "codex" or "gemini"
        self.role = ""  # the type of subagent that asks
        self.said: set[str] = set()
        self.wiped: list[str] = []  # what had been said before a compaction
        self.checkpoint: list[str] = []  # what was saved before it: see checkpoint.py
        self.earlier: list[str] = []  # the topics of the session's last prompts
        self.explain = False
        self.unhurried = False  # there is time to parse a file
        self.confined = False  # no check follows a link out of the tree


class Scene:
    """A request in its project."""

    def __init__(
        self, db: Connection, request: Request, project: int, settings: Settings, now: int
    ) -> None:
        self.db = db
        self.request = request
        self.project = project
        self.settings = settings
        self.now = now
        self.root = ""  # of the working tree, if it is on this machine
        self.branch = ""
        self.role = request.role.casefold()
        self._ground: Ground | None = None
        self.said = set(request.said)
        self.in_full = False  # the user has asked for all that is known
        self.topics: list[str] = []  # those of the prompt that the project knows
        self.near_misses: list[PassedOver] = []
        row = db.execute(
            "SELECT opened, request, proposal FROM situations WHERE session = ? AND project = ?",
            (request.session, project),
        ).fetchone()
        self.opened: list[str] = row[0].splitlines() if row else []
        self.last_request: str = row[1] if row else ""
        self.proposal: str = row[2] if row else ""

    def admits(self, hint: Hint) -> bool:
        """Whether it is meant for this branch, this role and this day."""
        if 0 < hint.expires_at <= self.now:
            return False
        return hint.branch in ("", self.branch) and hint.role in ("", self.role)

    def knows_file(self, path: str) -> bool:
        return FILE_KEY + path in self.said or path in self.opened

    def findings(self, claims: str) -> "list[Finding]":
        """None without a tree: what cannot be checked is not stale."""
        return self._on_the_ground().findings(claims) if claims and self.root else []

    def present(self, paths: "Iterable[str]", most: int) -> list[str]:
        """The first of these files that still exist, each where it is now."""
        found: dict[str, None] = {}
        for path in paths:
            if len(found) == most:
                break
            if place := self._on_the_ground().present(path) if self.root else path:
                found[place] = None
        return list(found)

    def text_of(self, path: str) -> str | None:
        return self._on_the_ground().tree.text(path)

    def former_names(self, path: str) -> list[str]:
        from cms.code.history.lifelines import Lifelines

        return Lifelines(self.db, self.project).names(path)

    def _on_the_ground(self) -> "Ground":
        if self._ground is None:
            from cms.context.grounding import Ground

            parses, confined = self.request.unhurried, self.request.confined
            self._ground = Ground(
                self.db, self.project, self.root, parses=parses, confined=confined
            )
        return self._ground

    def close(self) -> None:
        if self._ground:
            self._ground.tree.close()
