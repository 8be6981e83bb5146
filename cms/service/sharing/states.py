"""What has become of a shared file here, as `cms share` lists it."""

from cms.memory.records import Memory
from cms.memory.shared import folder
from cms.memory.shared.contents import Record, local_id
from cms.service.scope import Json

USED = "used"
OWN = "own"  # it began here
EDITED = "edited"  # the copy here has changed since
KNOWN = "known"  # the user has the same already
DECLINED = "declined"
WAITING = "waiting"
WITHDRAWN = "withdrawn"
SKIPPED = "skipped"
UNTRUSTED = "untrusted"
TYPES = {folder.MEMORIES: "memory", folder.INSTINCTS: "instinct", folder.RULES: "rule"}

State = tuple[str, str]  # with its reason


def put_aside(copy: Memory) -> State:
    heir = copy.superseded_by[:8]
    remedy = f"`cms share {heir}` shares its successor" if heir else "`--withdraw` ends it for all"
    return DECLINED, f"It is {copy.status} here. {remedy}"


def edited(copy: Memory) -> State:
    return EDITED, f"`cms share {copy.id[:8]}` writes the change to its file"


def as_json(record: Record, state: State) -> Json:
    file, fields = record.file, record.fields
    is_a_record = file.path.endswith(folder.ENDING)
    text = record.memory.text if record.memory else None
    if file.folder == folder.RULES and fields:
        text = f"{fields['path']}: {fields['reason']}"
    return {
        "id": file.id if is_a_record else None,
        "type": TYPES.get(file.folder),
        "kind": fields.get("kind"),
        "text": text,
        "author": record.author or None,
        "path": file.path,
        "tree": file.root,
        "memory": local_id(file) if record.memory else None,
        "state": state[0],
        "reason": state[1],
    }
