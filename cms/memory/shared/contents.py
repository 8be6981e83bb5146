"""From a shared file to the record that it stands for, and from a memory to its file's fields."""

import re
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time

from cms import clock
from cms.errors import CmsError
from cms.memory import portable
from cms.memory.records import KIND_OF_INSTINCT, MAX_ITEM_CHARS, SHARED, USER, Memory, is_address
from cms.memory.shared import notation
from cms.memory.shared.folder import ENDING, INSTINCTS, MEMORIES, RULES, File
from cms.memory.shared.notation import Fields
from cms.patterns.wording import quoted
from cms.store.checkouts import is_outside, join
from cms.store.ids import stable_id, stable_key
from cms.text.clean import clean
from cms.text.globs import is_glob
from cms.text.strings import one_line

# They tell of the first sharing. No later one changes them, and they are no part of the digest.
PROVENANCE = ("sessions", "author", "date")
OF_A_MEMORY = """kind text path line attached parent slot branch role tags salience severity
                 confidence evidence expires stated_by""".split()
AUTHOR_CHARS = 80
_ID_DIGITS = {MEMORIES: 14, INSTINCTS: 14, RULES: 8}
_LOCAL_ID = re.compile(r"\[?(?:[0-9a-f]{8}|[0-9a-f]{14}|[0-9a-f-]{36}|toolu_\w+)\]?")
_USUAL = portable.to_record(Memory("", 0, "", ""))


@dataclass
class Record:
    file: File
    flaw: str = ""  # why it is skipped
    withdrawn: bool = False
    fields: Fields = field(default_factory=dict)  # validated, and free of secrets
    author: str = ""
    memory: Memory | None = None  # what a memory or an instinct arrives as

    @property
    def digest(self) -> int:
        return digest_of(self.fields)


def digest_of(fields: Fields) -> int:
    said = {name: value for name, value in fields.items() if name not in PROVENANCE}
    return stable_key(repr(sorted(said.items())))


def local_id(file: File) -> str:
    """An instinct's memory needs an id of its own, as the same instinct may be mined here too."""
    return stable_id(SHARED, file.id) if file.folder == INSTINCTS else file.id


def fields_of(memory: Memory) -> Fields:
    """Those that differ from the usual, less the evidence that only this machine can follow."""
    record = portable.to_record(memory)
    record["stated_by"] = USER if memory.is_a_persons_word else memory.stated_by
    record["parent"] = (memory.attached and memory.parent) or None
    record["expires"] = record["expires"] and f"{record['expires'][:19]}Z"
    record["evidence"] = [
        each for each in memory.evidence if not (_LOCAL_ID.fullmatch(each) or is_outside(each))
    ]
    return {name: record[name] for name in OF_A_MEMORY if record[name] != _USUAL[name]}


def read(file: File, project: int, now: int) -> Record:
    """Never raises for what a file holds."""
    if file.flaw:
        return Record(file, f"{file.flaw[0].upper()}{file.flaw[1:]}.")
    try:
        return _read(file, project, now)
    except CmsError as error:
        return Record(file, str(error))


def _read(file: File, project: int, now: int) -> Record:
    digits = _ID_DIGITS[file.folder]
    if not (file.path.endswith(ENDING) and re.fullmatch(f"[0-9a-f]{{{digits}}}", file.id)):
        raise CmsError(f"Its name must be an id of {digits} hexadecimal digits, and {ENDING}.")
    given = notation.parse(file.data)
    if not isinstance(withdrawn := given.pop("withdrawn", False), bool):
        raise CmsError('Its field "withdrawn" must be true or false.')
    if withdrawn:
        return Record(file, withdrawn=True)
    if not isinstance(author := given.pop("author", ""), str):
        raise CmsError('Its field "author" must be a valid string.')
    record = Record(file, author=one_line(clean(author, MAX_ITEM_CHARS), AUTHOR_CHARS))
    since = _time(given.pop("date", clock.iso(now)))
    given = {name: _as_meant(name, value) for name, value in given.items() if value != ""}
    if file.folder == RULES:
        record.fields = _rule(given)
        return record
    if file.folder == INSTINCTS:
        record.fields = _instinct(given)
        given = _as_a_memory(record.fields)
    elif unknown := next((name for name in given if name not in OF_A_MEMORY), None):
        raise CmsError(f'Its field "{unknown[:40]}" is not one that a shared memory has.')
    record.memory = _memory({"kind": "note", **given, "id": local_id(file), "time": since}, project)
    record.memory.author = record.author
    record.memory.at = record.memory.created_at = min(record.memory.at, now)
    record.fields = record.fields or fields_of(record.memory)
    return record


def _as_meant(name: str, value: object) -> object:
    if name == "expires":
        return _time(value)
    if name in ("path", "folder") and isinstance(value, str):
        path = value.strip().replace("\\", "/")
        if is_outside(path):
            return path
        plain = join(path) or "."
        is_rooted = path.startswith("./") and "/" not in plain and is_glob(plain)
        return f"./{plain}" if is_rooted else plain  # a rule's bare glob holds in every folder
    return value


def _time(value: object) -> object:
    """TOML's own dates as the record writes them. One without a zone is UTC, for all alike."""
    if isinstance(value, str):
        try:
            value = datetime.fromisoformat(value)
        except ValueError:
            return value
    if isinstance(value, date):
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
        return moment.replace(tzinfo=moment.tzinfo or UTC).isoformat()
    return value


def _memory(record: Fields, project: int) -> Memory:
    try:
        memory = portable.from_record(record, project)
    except CmsError as error:
        raise CmsError(str(error).replace('field "time"', 'field "date"')) from None
    if memory.task:
        raise CmsError("A task cannot be shared.")
    if not is_address(memory.attached) and is_outside(memory.attached.replace("\\", "/")):
        raise CmsError('Its field "attached" must be a URL, or a path in the repository.')
    if memory.parent and not memory.attached:
        raise CmsError('Its field "parent" is only for an attachment.')
    if memory.line and not memory.path:
        raise CmsError('Its field "line" needs a "path".')
    memory.source = SHARED
    return memory


def _rule(given: Fields) -> Fields:
    from cms.memory.shapes import validated
    from cms.memory.shared.shapes import RuleFile

    fields = validated(RuleFile, given).model_dump()
    return fields | {"reason": _cleaned(fields["reason"])}


def _instinct(given: Fields) -> Fields:
    from cms.memory.shapes import validated
    from cms.memory.shared.shapes import InstinctFile

    fields = validated(InstinctFile, given).model_dump()
    fields = {name: _cleaned(value) for name, value in fields.items()}
    fields["folder"] = fields["folder"] or ""
    if fields["kind"] == "recipe" and not fields["command"].strip():
        raise CmsError('Its field "command" is missing.')
    if fields["kind"] != "recipe" and fields["command"] not in fields["text"]:
        raise CmsError('Its field "text" must name its "command". Change the two together.')
    return fields


def _cleaned(value: object) -> object:
    if isinstance(value, list):
        return list(map(_cleaned, value))
    if isinstance(value, dict):
        return {_cleaned(key): each for key, each in value.items()}
    return " ".join(clean(value, MAX_ITEM_CHARS).split()) if isinstance(value, str) else value


def _as_a_memory(instinct: Fields) -> Fields:
    text, sessions = instinct["text"], instinct["sessions"]
    if instinct["kind"] == "recipe":
        text = f"{text}: {quoted(instinct['command'], instinct['folder'])}"
    return {
        "kind": KIND_OF_INSTINCT.get(instinct["kind"], "guidance"),
        "text": text,
        "tags": ["instinct"],
        "confidence": round(sessions / (sessions + 1), 3),
    }
