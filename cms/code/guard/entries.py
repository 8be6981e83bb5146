"""What guard.json holds. The hook reads these, so they are plain objects."""

from cms import clock

PROTECT, EXCLUDE = "protect", "exclude"
# A lease is open if no rule stood in its way, and otherwise pending until it is approved.
OPEN, PENDING, APPROVED = "open", "pending", "approved"
ACTIONS = ("edit", "create", "move", "delete")
MAX_HOPS = 10
_LAST_MOMENT = 200 * 365 * clock.DAY


class Entry:
    """The annotations are the file's format: a field with no default must be there."""

    id: str
    root: str
    path: str  # from the root
    reason: str
    created_at: int

    def __init__(self, /, **fields: object) -> None:
        vars(self).update(fields)

    def flaw(self) -> str:
        """What keeps it from being used, or ''."""
        for name, wanted in (Entry.__annotations__ | type(self).__annotations__).items():
            value = getattr(self, name, None)
            if isinstance(value, list) and wanted == list[str]:
                sound = all(isinstance(each, str) for each in value)
            else:
                sound = type(value) is wanted
            if isinstance(value, int):
                sound = sound and 0 <= value < _LAST_MOMENT
            elif name in ("root", "path"):
                sound = sound and bool(value) and "\0" not in str(value)
            if not sound or (name in _CHOICES and value not in _CHOICES[name]):
                return f'"{name}" is missing or wrong'
        return ""

    def as_json(self) -> dict[str, object]:
        shared = {"id": self.id, "path": self.shown_path(), "reason": self.reason}
        return shared | {"project": self.root, "time": clock.iso(self.created_at)}

    def shown_path(self) -> str:
        """Absolute if it is in no project: its root is then the disk's."""
        return self.root + self.path if self.root.endswith("/") else self.path


class Rule(Entry):
    kind: str
    glob: bool
    hops: int
    moved_to: list[str]  # later places of the path, where the rule holds as well
    # These find the repository again, in a clone or after a move.
    remote: str
    first_commit: str
    # Only a rule that was taken in from a repository's .cms/ has these.
    shared_as: str = ""  # the id that names its file
    shared_by: str = ""

    def as_json(self) -> dict[str, object]:
        own = {"kind": self.kind, "hops": self.hops, "moved_to": self.moved_to}
        return super().as_json() | own | {"shared_by": self.shared_by or None}

    def quoted(self) -> str:
        """Its name and the user's reason, as every refusal and warning gives them."""
        origin = f", shared by {self.shared_by}" * bool(self.shared_by)
        return f'rule {self.id} ({self.kind} {self.shown_path()}{origin}): "{self.reason}"'


class Lease(Entry):
    action: str
    destination: str  # of a move, or ''
    status: str
    expires_at: int
    duration: int

    def as_json(self) -> dict[str, object]:
        return super().as_json() | {
            "action": self.action,
            "destination": self.destination or None,
            "status": self.status,
            "expires": clock.iso(self.expires_at),
        }

    def has_expired(self) -> bool:
        """Also if the clock has been set back far, or it would last until that has caught up."""
        return not 0 < self.expires_at - clock.now() <= self.duration + clock.DAY


class Trust(Entry):
    """A repository whose .cms/ is used. Its `path` is that of its git folder, and is absolute."""

    declined: list[str]  # the shared rules that a person has lifted here


_CHOICES = {"kind": (PROTECT, EXCLUDE), "action": ACTIONS, "status": (OPEN, PENDING, APPROVED)}
