"""Make any string fit to store or to show."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    Value = TypeVar("Value")

# What stands for a secret. It lives here, apart from the patterns, so that the hook can import it.
MARK = "[REDACTED]"


def word_table(**lists: str) -> dict[str, str]:
    """Each word of these lists, with its list's name."""
    return {word: name for name, listed in lists.items() for word in listed.split()}


def by_name(table: "dict[str, Value]") -> "dict[str, Value]":
    """Each of the names in a key, with that key's value."""
    return {name: value for names, value in table.items() for name in names.split()}


def valid_unicode(text: str) -> str:
    """Lone surrogates become U+FFFD; they could be neither stored nor printed."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def one_line(text: str, cap: int) -> str:
    line = " ".join(text[: cap * 8].split())
    if len(line) <= cap:
        return line
    cut = line.rfind(" ", cap // 2, cap)
    return line[: cut if cut > 0 else cap - 1] + "…"


def count(number: int, noun: str) -> str:
    plural = "memories" if noun == "memory" else f"{noun}s"
    return f"{number:,} {noun if number == 1 else plural}"


def decoded(data: bytes) -> str:
    """A file as people save it: by its byte order mark, else UTF-8, else Windows-1252."""
    if data[:4] in (b"\xff\xfe\0\0", b"\0\0\xfe\xff"):
        return data.decode("utf-32", "replace")
    if data[:2] in (b"\xff\xfe", b"\xfe\xff"):
        return data.decode("utf-16", "replace")
    data = data.removeprefix(b"\xef\xbb\xbf")
    try:
        return data.decode()
    except UnicodeDecodeError:
        text = data.decode(errors="replace")
        # One bad byte, or a cut through the last letter, does not make it another encoding.
        is_utf8 = any(character > "\x7f" and character != "\ufffd" for character in set(text))
        return text if is_utf8 else data.decode("cp1252", "replace")


def source_text(data: bytes) -> str | None:
    """With one kind of line end; None for a binary file."""
    if b"\0" in data[:8000] and not data.startswith((b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff")):
        return None
    text = decoded(data)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
