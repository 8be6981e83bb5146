"""Split text into the words that are indexed and searched for.

Words are lower case and free of accents. `parseCart` gives `parsecart parse cart`, `g++` and `c#`
keep their signs, and scripts written without spaces give overlapping pairs of characters.
"""

MAX_WORD = 48
_CACHE_SIZE = 200_000
_SEPARATORS = bytes(
    byte if byte > 127 or chr(byte).isalnum() or chr(byte) in "+#" else 32 for byte in range(256)
)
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


class _Expansions(dict[bytes, str]):
    def __missing__(self, token: bytes) -> str:
        if len(self) > _CACHE_SIZE:
            self.clear()
        is_plain = token.isalnum() and token.islower()
        expansion = token[:MAX_WORD].decode() if is_plain else " ".join(_expand(token.decode()))
        if len(token) <= 2 * MAX_WORD:
            self[token] = expansion
        return expansion


_expansions = _Expansions()


def spaced_words(text: str) -> str:
    """The words, joined by single spaces. A history has few distinct tokens, so they are cached."""
    tokens = text.encode(errors="replace").translate(_SEPARATORS).split()
    return " ".join(filter(None, map(_expansions.__getitem__, tokens)))


def words(text: str) -> list[str]:
    return spaced_words(text).split()


def is_unspaced(character: str) -> bool:
    return character >= "\u0e00" and any(low <= character <= high for low, high in _UNSPACED)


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
        and (not token[index - 1].isupper() or token[index + 1 : index + 3].islower())
    ]
    # The humps of a random id are not words.
    if len(starts) == 1 or (len(starts) > 3 and len(token) < 3.2 * len(starts)):
        return [whole[:MAX_WORD]]
    parts = [token[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]
    return [word.casefold()[:MAX_WORD] for word in (token, *parts)]
