"""What a file's text shows of a name that no parser reported. It needs no `re`, for the hook."""

MAX_OCCURRENCES = 200
_COMMENTS = ("#", "//", "/*", "* ", "-- ", ";;")
_DIRECTIVES = ("#[", "#define", "#if", "#elif", "#undef", "#include", "#pragma")
_DEFINING = frozenset("def class function func fn fun interface trait".split())
_MODIFIERS = frozenset("async export default pub public private static abstract".split())
_QUOTES = "\"'`"


def occurrences(text: str, name: str) -> list[tuple[str, str]]:
    """What stands before and after each whole word on its line, comment lines aside."""
    found: list[tuple[str, str]] = []
    at = -1
    while name and (at := text.find(name, at + 1)) >= 0 and len(found) < MAX_OCCURRENCES:
        end = at + len(name)
        if not _continues(text[at - 1 : at]) and not _continues(text[end : end + 1]):
            before = text[max(at - 200, 0) : at].rpartition("\n")[2].lstrip()
            if not before.startswith(_COMMENTS) or before.startswith(_DIRECTIVES):
                found.append((before, text[end : end + 200].partition("\n")[0]))
    return found


def _continues(character: str) -> bool:
    return character.isalnum() or character == "_"


def plainly_defines(before: str) -> bool:
    """Whether nothing but a definition's keywords stand before the name."""
    *modifiers, keyword = before.split() or [""]
    return keyword in _DEFINING and _MODIFIERS.issuperset(modifiers)


def may_define(before: str, after: str) -> bool:
    """As a key, a local variable, a macro's argument or a name that is registered by a call."""
    if before[-1:] and before[-1] in _QUOTES + ":" and before[:-1].rstrip()[-1:] in ("(", ","):
        return "__all__" not in before
    rest = after.lstrip(_QUOTES + "]?").lstrip()
    if rest[:1] in ("=", ":") and rest[1:2] not in ("=", ":"):
        return bool(rest[1:].strip()) or not before
    caller = before.rpartition("(")[0].rpartition(" ")[2]
    return caller.isupper() or caller.endswith("!") or before.startswith(("attr_", "alias"))
