"""Turn a chat's file, of either format, into one document.

Older releases rewrite a JSON document as it grows. Newer ones append JSON lines: a header, each
message again whenever it changes, and edits of the history (`$set`, `$rewindTo`, `$patch`).
What an edit takes out of the model's view has still happened, so it stays.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from errno import EFBIG
from typing import Any, BinaryIO

import orjson

from cms.sync.claude.fields import blocks, mapping, string
from cms.sync.lines import Line, Record, read_lines
from cms.text.json_size import has_more_values
from cms.text.strings import decoded, valid_unicode

MAX_DOCUMENT_BYTES = 128 << 20
MAX_DOCUMENT_VALUES = 5_000_000
# Marks a message that the client wrote out from its history, where it may have had another id.
RESTATED = "$restated"
_HEADER = ("sessionId", "startTime", "kind", "summary")
_MESSAGES = re.compile(r'"messages"\s*:\s*\[')
_GAP = re.compile(r"[\s,]*")
_DECODER = json.JSONDecoder(strict=False)


def read_chat(file: BinaryIO) -> Iterator[Line]:
    """The sizes and faults of its lines, and last the whole chat as one record."""
    chat: Record = {}
    messages: dict[str, Record] = {}
    lines = read_lines(file) if file.name.endswith(".jsonl") else _document(file)
    for size, records, readable in lines:
        for record in records:
            update = mapping(record, "$set")
            for source in (record, update):
                chat |= {key: source[key] for key in _HEADER if string(source, key)}
            for message in [record] if "type" in record else blocks(record.get("messages")):
                _merge(messages, message)
            patch = mapping(record, "$patch")
            for message in (*blocks(update.get("messages")), patch, *blocks(patch.get("updates"))):
                _merge(messages, message | {RESTATED: True})
        yield size, [], readable
    for message in messages.values():
        message["toolCalls"] = list(message["toolCalls"].values())
    yield 0, [chat | {"messages": list(messages.values())}], True


def _merge(messages: dict[str, Record], message: Record) -> None:
    """Until the chat has been read, a message's calls are kept by their keys."""
    id = string(message, "id") or string(message, "timestamp")
    if not id:
        return
    known = messages.setdefault(id, message | {"toolCalls": {}})
    calls = known["toolCalls"]
    for call in blocks(message.get("toolCalls")):
        # The first result is the whole one: the client later masks old outputs to save room.
        if not (earlier := calls.get(_call_key(call), {})).get("result"):
            calls[_call_key(call)] = earlier | call
    if RESTATED not in message:
        known |= message
    known |= {"id": id, "toolCalls": calls}


def _call_key(call: Record) -> str:
    return string(call, "id") or repr((call.get("name"), call.get("args"), call.get("timestamp")))


def _document(file: BinaryIO) -> Iterator[Line]:
    if file.seek(0, 2) > MAX_DOCUMENT_BYTES:
        raise OSError(EFBIG, f"A chat may have at most {MAX_DOCUMENT_BYTES >> 20} MB")
    file.seek(0)
    data = file.read()
    if has_more_values(data, MAX_DOCUMENT_VALUES):
        raise OSError(EFBIG, f"A chat may have at most {MAX_DOCUMENT_VALUES:,} values")
    with suppress(orjson.JSONDecodeError):
        if type(document := orjson.loads(data)) is dict:
            yield len(data), [document], True
            return
    text = decoded(data).strip()
    with suppress(ValueError, RecursionError):
        if type(document := _value(text, 0)[0]) is dict:
            yield len(data), [document], True
            return
    yield len(data), _before_the_tear(text), not text


def _before_the_tear(text: str) -> list[Record]:
    """The header and the whole messages of a document whose writing has not ended."""
    records: list[Record] = []
    if start := _MESSAGES.search(text):
        with suppress(ValueError, RecursionError):
            records += blocks([_value(f"{text[: start.end()]}]}}", 0)[0]])
            position = start.end()
            while gap := _GAP.match(text, position):
                message, position = _value(text, gap.end())
                records += blocks([message])
    return records


def _value(text: str, position: int) -> tuple[Any, int]:
    """As orjson would give it, had it not refused control codes and half a surrogate pair."""
    value, end = _DECODER.raw_decode(text, position)
    return json.loads(valid_unicode(json.dumps(value, ensure_ascii=False))), end
