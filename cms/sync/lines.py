"""Turn the lines of a JSONL file, sound or not, into records."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any, BinaryIO

import orjson

from cms.text.json_size import has_more_values
from cms.text.strings import valid_unicode

Record = dict[str, Any]

MAX_LINE_BYTES = 64 << 20
MAX_LINE_VALUES = 2_000_000
# How often to look for a whole record behind a torn one on the same line.
MAX_RECOVERIES = 8
_RECORD_START = re.compile(r'\{"(?:parentUuid|type)"')
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_GAP = re.compile(r"[\s\0\ufeff]*")
_DECODER = json.JSONDecoder(strict=False)


Line = tuple[int, list[Record], bool]  # its size, its records, and whether all of it was read


def read_lines(file: BinaryIO) -> Iterator[Line]:
    """From the file's position on. An unfinished last line is a write in progress, and is left."""
    while line := file.readline(MAX_LINE_BYTES):
        is_crowded = len(line) > MAX_LINE_VALUES and has_more_values(line, MAX_LINE_VALUES)
        try:
            record = None if is_crowded else orjson.loads(line)
        except orjson.JSONDecodeError:
            record = None
        if type(record) is dict:
            yield len(line), [record], True
        elif is_crowded or (len(line) == MAX_LINE_BYTES and not line.endswith(b"\n")):
            size = len(line)
            while not line.endswith(b"\n"):
                if not (line := file.readline(1 << 20)):
                    return
                size += len(line)
            yield size, [], False
        else:
            records, readable = _salvage(line.decode(errors="replace"))
            if not (readable or line.endswith(b"\n")):
                return
            yield len(line), records, readable


def time_of(record: Record, key: str = "timestamp") -> int:
    """To the millisecond, and in UTC if it has no zone. 0 if there is none that can be read."""
    try:
        moment = datetime.fromisoformat(record[key])
        seconds = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    except (KeyError, TypeError, ValueError, OverflowError):
        return 0
    return round(seconds * 1000) * 1000 if seconds > 0 else 0


def _salvage(text: str) -> tuple[list[Record], bool]:
    """Records that orjson refuses: glued, behind a BOM or a torn one, or with odd values."""
    records, faults, position = [], 0, 0
    has_surrogates = _SURROGATE_ESCAPE.search(text)
    while (position := _after_gap(text, position)) < len(text):
        try:
            value, position = _DECODER.raw_decode(text, position)
            if has_surrogates:
                value = json.loads(valid_unicode(json.dumps(value, ensure_ascii=False)))
        except (ValueError, RecursionError):
            value = None
        if isinstance(value, dict) and (not faults or "sessionId" in value):
            records.append(value)
            continue
        faults += 1
        start = _RECORD_START.search(text, position + 1)
        if start is None or faults > MAX_RECOVERIES:
            break
        position = start.start()
    return records, not faults


def _after_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position
