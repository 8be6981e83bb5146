"""grep, ripgrep and their relatives."""

import os

from cms.code.guard.leases import READ
from cms.code.guard.searches import Search
from cms.code.guard.shell.command import Arguments, Command, Output, table
from cms.code.guard.shell.words import UNKNOWN

GREP_OPTIONS = """-e --regexp -f --file -A -B -C -m -d --context --after-context --before-context
    --max-count --include --exclude --exclude-dir"""
_RIPGREP_OPTIONS = """-g --glob --iglob -t --type -T --type-not -r --replace -M -j -E --max-depth
    --max-columns --color --sort --ignore --ignore-dir --max-filesize"""
_INVERTS = "-v --invert-match"


def _grep(command: Command) -> Output:
    is_grep = command.name.endswith("grep")
    arguments = Arguments(command.words, f"{GREP_OPTIONS} {'' if is_grep else _RIPGREP_OPTIONS}")
    search = Search() if is_grep else _ripgrep(command, arguments)
    patterns, files = look_for(search, arguments, command.name)
    for option, value in arguments.options:
        if option in ("--include", "-g", "--glob"):
            search.filter(value)
        elif option in ("--exclude", "--exclude-dir", "--ignore", "--ignore-dir"):
            search.filter(f"!{value}")
    command.touch(READ, arguments.values("-f --file"))
    recurses = not is_grep or arguments.has("-r -R --recursive") or "recurse" in command.words
    if not files and not (recurses and (is_grep or not command.is_piped)):
        return lambda: _passed_on(command.stdin(), patterns, arguments.has(_INVERTS))
    files = files or ["."]
    if arguments.has("--files"):
        command.list_names(files)
    else:
        for word in files:
            search_in(command, search, word, recurses)
    if not arguments.has("-l --files-with-matches --files"):
        return lambda: [UNKNOWN]
    named = [word for word in files if os.path.isfile(command.path(word))]
    return lambda: (
        [word for word in named if search.may_match(command.path(word))]
        + command.listing(files if recurses else [], search.finds)
    )


def _ripgrep(command: Command, arguments: Arguments) -> Search:
    unrestricted = len(arguments.values("-u --unrestricted"))
    told = any(option.startswith("--no-ignore") for option, _ in arguments.options)
    search = Search(
        honours_ignores=command.name != "ack" and not (unrestricted or told),
        skips_hidden=command.name == "rg" and unrestricted < 2 and not arguments.has("--hidden -."),
    )
    search.types = arguments.values("-t --type") if command.name == "rg" else []
    return search


def look_for(search: Search, arguments: Arguments, name: str) -> tuple[list[str], list[str]]:
    """Tell the search its patterns. Returns them, and the operands that are files."""
    patterns, files = arguments.values("-e --regexp"), arguments.operands
    if not patterns and not arguments.has("-f --file --files"):
        patterns, files = files[:1], files[1:]
    search.ignores_case = name == "ag" or arguments.has("-i --ignore-case -S --smart-case")
    fixed = name == "fgrep" or arguments.has("-F --fixed-strings")
    extended = arguments.has("-E --extended-regexp -P --perl-regexp")
    basic = name in ("grep", "git") and not extended
    prints_all = arguments.has(f"{_INVERTS} -f --file --passthru -z --search-zip")
    if not (prints_all or name == "zgrep" or UNKNOWN in "".join(patterns)):
        for pattern in patterns:
            search.look_for(pattern, fixed=fixed, basic=basic)
    return patterns, files


def search_in(command: Command, search: Search, word: str, recurses: bool) -> None:
    """A path that the call names is aimed at. One from a listing counts only if it has a match."""
    path = command.path(word)
    if path not in command.listed:
        command.touch(READ, [word])
    elif os.path.isfile(path):
        if command.watch.rules.at(path) and search.finds(*os.path.split(path)):
            command.watch.touch(READ, path)
    elif not search.enters(os.path.basename(path.rstrip("/"))):
        return
    if recurses:
        command.watch.sweep_inside(READ, path, lambda rest: search.finds(path, rest))


def _passed_on(lines: list[str], patterns: list[str], inverts: bool) -> list[str]:
    """The lines that may get through, as in `find . | grep -v secrets | xargs ...`."""
    if inverts:
        choices = [each for pattern in patterns for each in pattern.replace("\\", "").split("|")]
        return [line for line in lines if not any(each.strip("^$") in line for each in choices)]
    search = Search()
    search.ignores_case = True
    for pattern in patterns:
        search.look_for(pattern.replace("\\|", "|"))
    return [line for line in lines if UNKNOWN in line or search.may_be_in(line)]


def _fd(command: Command) -> Output:
    starts = (n for n, word in enumerate(command.words) if word in ("-x", "-X", "--exec"))
    at = next(starts, len(command.words))
    arguments = Arguments(command.words[:at], "-e --extension -t --type -E --exclude -d")
    folders = arguments.operands[1:] or ["."]
    command.list_names(folders)
    search = Search(
        honours_ignores=not arguments.has("-I -u --no-ignore"),
        skips_hidden=not arguments.has("-H -u --hidden"),
    )
    search.ignores_case = True
    for pattern in arguments.operands[:1]:
        (search.filter if arguments.has("-g --glob") else search.look_for)(pattern)
    for option, value in arguments.options:
        if option in ("-e", "--extension", "-E", "--exclude"):
            search.filter(f"*.{value}" if option in ("-e", "--extension") else f"!{value}")

    def shows(folder: str, path: str) -> bool:
        return search.visits(folder, path) and search.may_be_in(os.path.basename(path))

    if inner := command.words[at + 1 :]:
        for path in command.listing(folders, shows):
            command.run([w.replace("{}", path) for w in inner] + [path] * ("{}" not in inner))
    return lambda: command.listing(folders, shows)


READERS = table({"grep egrep fgrep zgrep ugrep rg ag ack": _grep, "fd fdfind": _fd})
