"""What a shell command takes for granted: its script or target, and the files that it reads."""

import posixpath
import re
from itertools import pairwise

from cms.code.claims.claim import IMPLIED, PATH_EXISTS, RUNNABLE, STATED, Claim
from cms.code.claims.runners import call_of
from cms.text.shell import Block, Step, parse
from cms.text.wrappers import SHELLS, inline_script, operands, unwrap

_MAX_SCRIPTS = 3
_INTERPRETERS = SHELLS | set("python node tsx ts-node bun deno ruby perl php pwsh".split())
_TEST_RUNNERS = frozenset("pytest py.test jest vitest mocha rspec phpunit playwright bats".split())
_INPUT_OPTIONS = {
    "docker-compose": ("-f", "--file"),
    "docker": ("-f", "--file"),
    "pip": ("-r", "--requirement"),
    "uv": ("-r", "--requirement", "--requirements"),
    "cargo": ("--manifest-path",),
    "make": ("-f", "--file"),
    "tsc": ("-p", "--project"),
}
_ENVIRONMENTS = frozenset(("uv", "poetry", "pdm", "hatch", "rye", "pixi"))
_USUAL_TOOLS = _INTERPRETERS | set(
    "pytest ruff mypy black isort flake8 pyright pylint pre-commit pip coverage tox nox mkdocs "
    "uvicorn alembic twine ty make poe".split()
)
_ELSEWHERE = frozenset("docker docker-compose podman kubectl ssh xargs".split())
_MOVING_OPTION = re.compile(
    r"-[CFwr]$|--(?:dir|cwd|chdir|prefix|filter|workspace|project|package|root)"
)
_ONLY_READS = frozenset("chmod cat ls head tail wc grep rg test [ echo shellcheck".split())
_SCRIPT = re.compile(r"\.(?:py|[cm]?[jt]sx?|(?:ba|z)?sh|rb|pl|php|ps1|bats)$")
_PLAIN = re.compile(r"[\w.][\w.@+/-]{0,300}")
_BUILT = re.compile(r"(?:^|/)(?:node_modules|\.?venv[^/]*|\.?env|dist|_?build|target|out|tmp)/")


def command_claims(command: str, folder: str, stance: str = STATED) -> list[Claim]:
    """`folder` is where it starts, from the root: '.' is the root, and '' is unknown."""
    return Shell(folder).claims(command, stance)


class Shell:
    """Follows commands one after another."""

    def __init__(self, folder: str) -> None:
        self.known = bool(folder)  # else `folder` is only how the real one ends
        self.folder: str | None = folder  # None outside the project
        self.made: set[str] = set()  # names of what earlier steps may have created

    def claims(self, command: str, stance: str) -> list[Claim]:
        found = self._block(parse(command)[0], 0)
        for claim in found:
            # A program without an ending may be one that a build leaves there.
            weaker = claim.stance == IMPLIED and stance == STATED
            claim.stance = IMPLIED if weaker else stance
        return list({claim.stored(): claim for claim in found}.values())

    def _block(self, block: Block, depth: int) -> list[Claim]:
        start, found, optional = self.folder, [], False
        for item in block.items:
            if isinstance(item, Step):
                claims = self._step(item, depth)
                self._note_what_it_makes(item, claims)
            else:
                claims = self._block(item, depth)
            # What may be skipped, or may fail unnoticed, need not be there.
            tested = isinstance(item, Step) and item.words[:1] in (("[",), ("[[",), ("test",))
            leaves = isinstance(item, Block) and item.kind not in "({"
            if not (optional or leaves or item.negated or item.after == "||"):
                found += claims
            optional = item.after == "||" or (item.after == "&&" and (optional or tested))
        if block.kind == "(":
            self.folder = start
        elif block.kind not in ("", "{", "broken") and self.folder != start:
            self.folder = None
        return found

    def _step(self, step: Step, depth: int) -> list[Claim]:
        if step.words[:1] in (("cd",), ("pushd",), ("popd",)):
            self.folder = self._entered(step.words[-1]) if step.words[1:] else None
            return []
        program, words = unwrap(step.words)
        if self.folder is None or not words:
            return []
        wrappers = step.words[: len(step.words) - len(words)]
        if not _ELSEWHERE.isdisjoint(wrappers):
            return self._paths(_option_inputs(*_outermost(wrappers)))
        if any(map(_MOVING_OPTION.match, wrappers)):
            return Shell("")._command(program, words, wrappers)
        if program in SHELLS and (script := inline_script(program, words)):
            inner = parse(script)[0]
            inner.kind = "("
            return self._block(inner, depth + 1) if depth < _MAX_SCRIPTS else []
        return self._command(program, words, wrappers)

    def _command(
        self, program: str, words: tuple[str, ...], wrappers: tuple[str, ...]
    ) -> list[Claim]:
        files = (
            _inputs(program, words)
            if "-m" not in wrappers[-1:] or program in _TEST_RUNNERS | {"pip"}
            else []
        )
        moves = any(
            map(
                _MOVING_OPTION.match, (w for w in words if w not in _INPUT_OPTIONS.get(program, ()))
            )
        )
        claims = (Shell("") if moves else self)._paths(files)
        runner, names, target = call_of(program, words[1:]) or ("", [], "")
        managed = "run" in wrappers and wrappers[0] in _ENVIRONMENTS
        if managed and not {"-m", "tool"} & {*wrappers} and program not in _USUAL_TOOLS:
            runner, names = runner or f"{wrappers[0]} run", names or [words[0]]
        folder = self._entered(target) if target else self.folder
        if folder is not None:
            seen_from = "." * self.known
            claims += [
                Claim(RUNNABLE, name, folder, folder=seen_from, runner=runner)
                for name in names
                if _PLAIN.fullmatch(name.replace(":", "")) and name not in files
            ]
        return claims

    def _entered(self, target: str) -> str | None:
        if self.folder is None or not _PLAIN.fullmatch(target) or self._is_made(target):
            return None
        if not self.known:  # in a document, one `cd` often replaces another
            return "/".join(part for part in target.split("/") if part.strip("."))
        folder = posixpath.normpath(f"{self.folder}/{target}")
        return None if folder.startswith("..") else folder

    def _paths(self, paths: list[str]) -> list[Claim]:
        folder = self.folder if self.known and self.folder else ""
        return [
            Claim(PATH_EXISTS, "", path, 0, STATED if "." in path[2:] else IMPLIED, folder)
            for path in paths
            if _PLAIN.fullmatch(path) and path.strip("./") and "..." not in path
            if not _BUILT.search(path) and not self._is_made(path)
            if not posixpath.normpath(f"{folder or '.'}/{path}").startswith("..")
        ]

    def _is_made(self, path: str) -> bool:
        return not self.made.isdisjoint(path.split("/"))

    def _note_what_it_makes(self, step: Step, claims: list[Claim]) -> None:
        written = [target for operator, target in step.redirects if ">" in operator]
        if step.words and not claims and step.words[0] not in (*_ONLY_READS, "cd", "pushd"):
            written += _outputs(*unwrap(step.words))
        names = (word.rpartition("=")[2].rstrip("/").rpartition("/")[2] for word in written)
        self.made.update(name.removesuffix(".git") for name in names if name.strip("."))


def _outputs(program: str, words: tuple[str, ...]) -> list[str]:
    makers = "mkdir touch cp mv ln tee curl wget unzip tar venv virtualenv rsync install"
    verbs = ("clone", "new", "init", "create", "worktree", "venv", "mv", "checkout", "startproject")
    if program in makers.split() or program.startswith("create-") or {*words[1:3]} & {*verbs}:
        return [
            *words[1:],
            *(part for word in words[1:] if program == "mkdir" for part in word.split("/")),
        ]
    return [
        value for option, value in pairwise(words) if option in ("-o", "-O", "--output", "--out")
    ]


def _outermost(wrappers: tuple[str, ...]) -> tuple[str, tuple[str, ...]]:
    return "docker-compose" if "compose" in " ".join(wrappers[:2]) else "", wrappers


def _inputs(program: str, words: tuple[str, ...]) -> list[str]:
    """The files that a command plainly runs or reads."""
    files = [words[0]] if "/" in words[0] or _SCRIPT.search(words[0]) else []
    given = operands(program, words)
    if program in ("source", "."):
        files += [file for file in given[:1] if _SCRIPT.search(file)]
    elif program in _TEST_RUNNERS or (program in ("bun", "deno") and given[:1] == ["test"]):
        files += _tests(program, words)
    elif program in _INTERPRETERS and not {"-c", "-e", "-p", "--eval"} & {*words[1:2]}:
        script = given[1:2] if given[:1] in (["run"], ["watch"]) else given[:1]
        files += filter(_SCRIPT.search, script)
    return files + _option_inputs(program, words)


def _tests(program: str, words: tuple[str, ...]) -> list[str]:
    """An option's value may be an output, and some runners take a part of a name as a filter."""
    flags = ("-v", "-vv", "-q", "-x", "-s", "-xvs", "-xq", "--run", "--")
    given = (b.partition("::")[0] for a, b in pairwise(words) if a[:1] != "-" or a in flags)
    exact = program in ("pytest", "py.test", "rspec", "phpunit", "bats")
    return [
        path
        for path in given
        if ("/" in path or exact) and (_SCRIPT.search(path) or (exact and "/" in path))
    ]


def _option_inputs(program: str, words: tuple[str, ...]) -> list[str]:
    options = _INPUT_OPTIONS.get(program, ())
    if program.startswith("docker"):  # `logs -f` follows, and `rm -f` forces
        ends = (at for at, word in enumerate(words) if word in ("logs", "rm", "rmi", "exec", "run"))
        words = words[: next(ends, len(words))]
    values = (value for option, value in pairwise(words) if option in options)
    return [value for value in values if re.search(r"\.[a-z]+$|[Dd]ockerfile", value)]
