"""A moment at which the hook may speak, and what is known of the session then."""

from cms.context.items import FILE_KEY
from cms.settings import Settings
from cms.store.readonly import Connection

PassedOver = tuple[str, str, str, str]  # a line that was passed over: id, type, text and why


class Request:
    """Each of the first fields that is set asks for one kind of line."""

    def __init__(self, folders: list[str], session: str = "") -> None:
        self.briefing = ""  # 'full', 'compact' or 'short'
        self.prompt = ""
        self.error = ""  # the output of a command that failed
        self.suspected_error = ""  # or of one whose exit status is hidden
        self.edited = ""  # a file's path
        self.about_to_run = ""
        self.command = ""  # the one that gave the error
        self.folders = folders  # where the agent is, then where its session began
        self.session = session
        self.said: set[str] = set()
        self.wiped: list[str] = []  # what had been said before a compaction
        self.earlier: list[str] = []  # the topics of the session's last prompts
        self.explain = False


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
        self.root = ""  # of the checkout, if it is on this machine
        self.branch = ""
        self.said = set(request.said)
        self.topics: list[str] = []  # those of the prompt that the project knows
        self.near_misses: list[PassedOver] = []
        row = db.execute(
            "SELECT opened, request, proposal FROM situations WHERE session = ? AND project = ?",
            (request.session, project),
        ).fetchone()
        self.opened: list[str] = row[0].splitlines() if row else []
        self.last_request: str = row[1] if row else ""
        self.proposal: str = row[2] if row else ""

    def knows_file(self, path: str) -> bool:
        return FILE_KEY + path in self.said or path in self.opened
