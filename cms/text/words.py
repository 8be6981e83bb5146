"""Split text into the words that are indexed and searched for.

Words are lower case and free of accents. `parseCart` gives `parsecart parse cart`, `g++` and `c#`
keep their signs, and scripts written without spaces give overlapping pairs of characters.
"""

MAX_WORD = 48
_CACHE_SIZE = 200_000
_SEPARATORS = bytes(
    byte if byte > 127 or chr(byte).isalnum() or chr(byte) in "+#" else 32 for byte in range(256)
)
# Lower-case letters and digits become `a`, capitals `A`, and the rest of a token `!`.
_SHAPES = bytes(
    32 if byte == 32 else 33 if byte > 127 or byte in b"+#" else 65 if 65 <= byte <= 90 else 97
    for byte in range(256)
)
_FILLED = b"a" * 32 + b" " + b"a" * 223
_OVERLONG = b"a" * (MAX_WORD + 1)
# Thai to Myanmar, Khmer, Han with kana, Hangul, and the rarer Han blocks.
_UNSPACED = (
    ("\u0e00", "\u109f"),
    ("\u1780", "\u17ff"),
    ("\u3005", "\u9fff"),
    ("\uac00", "\ud7a3"),
    ("\uf900", "\ufaff"),
    ("\U00020000", "\U000323af"),
)
# Letters whose accent is part of their shape, so that Unicode does not decompose them.
_STROKED = str.maketrans("đĐøØłŁħıðÐ", "dDoOlLhidD")

STOPWORDS = frozenset(
    """a about after again all also am an and any are aren as at be because been before being both
    but by can could couldn d did didn do does doesn doing don each for from had has hasn have
    haven having he her here him his how i if in into is isn it its just ll m me more most much my
    no nor not now of on once only or other our re s same she should shouldn so some such t than
    that the their them then there these they this those through to too until us ve very was wasn
    we were weren what when where which while who whom why will with won would wouldn you
    your""".split()
)


_expansions: dict[bytes, bytes] = {}


def spaced_words(text: str) -> bytes:
    """The words in UTF-8, with one or more spaces before each.

    Nine tokens in ten need only be lowered. They are never touched one by one: a mask of the
    text leads from one of the others to the next.
    """
    data = b" %s " % text.encode(errors="replace").translate(_SEPARATORS)
    mask = data.translate(_SHAPES).replace(b" A", b" a").replace(_OVERLONG, _OVERLONG.upper())
    mask = mask.replace(b"!", b"A")
    pieces, end = [], 0
    while (odd := mask.find(b"A", end)) >= 0:
        start = mask.rfind(b" ", end, odd) + 1
        pieces.append(data[end:start])
        end = mask.find(b" ", odd)
        token = data[start:end]
        pieces.append(_expansions.get(token) or _expansion(token))
    pieces.append(data[end:])
    return b"".join(pieces).lower()


def count_words(spaced: bytes) -> int:
    return spaced.translate(_FILLED).count(b" a")


def words(text: str) -> list[str]:
    return [word.decode() for word in spaced_words(text).split()]


def _expansion(token: bytes) -> bytes:
    if len(_expansions) > _CACHE_SIZE:
        _expansions.clear()
    expansion = " ".join(_expand(token.decode())).encode() or b" "
    if len(token) <= 2 * MAX_WORD:
        _expansions[token] = expansion
    return expansion


def is_unspaced(character: str) -> bool:
    return character >= "\u0e00" and any(low <= character <= high for low, high in _UNSPACED)


def last_unspaced(character: str) -> str:
    """The end of the range of such characters that this one is in."""
    return next(high for low, high in _UNSPACED if low <= character <= high)


def _expand(token: str) -> list[str]:
    if token.isascii():
        return _spaced(token)
    from unicodedata import category, normalize

    bare = "".join(c for c in normalize("NFKD", token) if not "\u0300" <= c <= "\u036f")
    runs = [""]
    for character in normalize("NFC", bare).translate(_STROKED):
        kind = category(character)
        is_letter = kind[0] in "LNM" and not "\ufe00" <= character <= "\ufe0f"
        if not is_letter and character not in "+#":
            runs.append("")
        elif runs[-1] and is_unspaced(character) != is_unspaced(runs[-1][-1]):
            runs.append(character)
        else:
            runs[-1] += character
    found = []
    for run in filter(None, runs):
        if is_unspaced(run[0]):
            found += [run[start : start + 2] for start in range(max(len(run) - 1, 1))]
        else:
            found += _spaced(run)
    return found


def _spaced(token: str) -> list[str]:
    if "+" in token or "#" in token:
        name = token.rstrip("+#")
        if name.isalpha() and (token[len(name) :] == "++" or (len(name), token[1:]) == (1, "#")):
            return [token.casefold()[:MAX_WORD]]
        parts = token.replace("+", " ").replace("#", " ").split()
        return [word for part in parts for word in _spaced(part)]
    whole = token.casefold()
    if token[1:] == whole[1:] or token.isupper() or len(token) > 4 * MAX_WORD:
        return [whole[:MAX_WORD]]
    starts = [0] + [
        index
        for index in range(1, len(token))
        if token[index].isupper()
        and (not token[index - 1].isupper() or token[index + 1 : index + 3].ljust(2, "X").islower())
    ]
    # The humps of a random id are not words.
    if len(starts) == 1 or (len(starts) > 3 and len(token) < 3.2 * len(starts)):
        return [whole[:MAX_WORD]]
    parts = [token[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]
    return [word.casefold()[:MAX_WORD] for word in (token, *parts)]
