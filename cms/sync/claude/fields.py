"""Read fields of a format that has no schema, without trusting their types."""

from typing import Any

from cms.sync.lines import Record

MAX_LABEL_CHARS = 4096


def string(record: Record, key: str) -> str:
    value = record.get(key)
    return value if type(value) is str else ""


def label(record: Record, key: str) -> str:
    """An id, a folder or a branch, which is stored whole. What can be none counts as missing."""
    value = string(record, key)
    return value if len(value) <= MAX_LABEL_CHARS and "\0" not in value else ""


def mapping(record: Record, key: str) -> Record:
    value = record.get(key)
    return value if type(value) is dict else {}


def blocks(content: Any) -> list[Record]:
    """Content is a string or a list of blocks."""
    if type(content) is list:
        if len(content) == 1 and type(content[0]) is dict:  # nearly always
            return content
        return [block for block in content if type(block) is dict]
    return [{"type": "text", "text": content}] if type(content) is str else []


def text_of(content: Any) -> str:
    if type(content) is str:
        return content
    return "\n".join(filter(None, (string(block, "text") for block in blocks(content))))
