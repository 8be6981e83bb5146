"""Match paths against globs, as git does. It is written out because fnmatch imports `re`."""


def is_glob(text: str) -> bool:
    return "*" in text or "?" in text or "[" in text


def matches(glob: str, path: str) -> bool:
    """The whole path. `*` stays within a name, and `**` stands for any number of folders."""
    names = path.split("/")
    reached = {0}  # how many names the glob's parts so far can have taken
    for part in glob.split("/"):
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {n + 1 for n in reached if n < len(names) and name_matches(part, names[n])}
        if not reached:
            return False
    return len(names) in reached


def name_matches(glob: str, name: str) -> bool:
    """One name, with `*`, `?`, `[a-z]`, `[!a-z]` and backslash escapes."""
    if not is_glob(glob) and "\\" not in glob:
        return glob == name
    at = taken = 0
    retry: tuple[int, int] | None = None  # only the latest star ever needs to take more
    while taken < len(name):
        if glob[at : at + 1] == "*":
            at += 1
            retry = (at, taken)
        elif after := _take(glob, at, name[taken]):
            at, taken = after, taken + 1
        elif retry:
            retry = at, taken = retry[0], retry[1] + 1
        else:
            return False
    return not glob[at:].strip("*")


def _take(glob: str, at: int, character: str) -> int:
    """The position after the glob's next element, if that matches; else 0."""
    first = glob[at : at + 1]
    if first == "\\" and at + 1 < len(glob):
        return at + 2 if glob[at + 1] == character else 0
    negated = glob[at + 1 : at + 2] in ("!", "^")
    if first == "[" and (end := glob.find("]", at + 2 + negated)) > 0:
        return end + 1 if _among(glob[at + 1 + negated : end], character) != negated else 0
    return at + 1 if first in ("?", character) else 0


def _among(members: str, character: str) -> bool:
    while members:
        if members[1:2] == "-" and len(members) > 2:
            low, high, members = members[0], members[2], members[3:]
        else:
            low, high, members = members[0], members[0], members[1:]
        if low <= character <= high:
            return True
    return False
