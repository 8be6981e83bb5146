"""The kinds of passage, and the keys that name one."""

from enum import IntEnum


class Kind(IntEnum):
    """Stored by number."""

    COMMAND = 1  # with its description
    OUTPUT = 2
    EDIT = 3  # the file and the changed lines
    PROMPT = 4  # all that the user said
    REPLY = 5
    THINKING = 6
    TITLE = 7
    INSTINCT = 8
    MEMORY = 9
    DOCUMENT = 10  # a chunk of one


# A passage's ref and kind in one number. A run's output has the key of its command.
Key = int
REF_BITS = 27  # the low ones, as a dict is slow with keys that are alike there


def key_of(kind: int, ref: int) -> Key:
    return kind << REF_BITS | ref


def kind_and_ref(key: Key) -> tuple[int, int]:
    return divmod(key, 1 << REF_BITS)
