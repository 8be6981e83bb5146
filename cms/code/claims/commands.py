"""What a shell command takes for granted: its script or target, and the files that it reads."""

import posixpath
import re

from cms.code.claims.claim import HEDGED, PATH_EXISTS, RUNNABLE, STATED, Claim
from cms.code.claims.inputs import INTERPRETERS, inputs, option_inputs, outputs
from cms.code.claims.runners import Call, call_of
from cms.text.shell import Block, Step, parse
from cms.text.wrappers import SHELLS, inline_script, unwrap

_MAX_SCRIPTS = 3
_ENVIRONMENTS = frozenset(("uv", "poetry", "pdm", "hatch", "rye", "pixi"))
_USUAL_TOOLS = INTERPRETERS | set(
    "pytest ruff mypy black isort flake8 pyright pylint pre-commit pip coverage tox nox mkdocs "
    "uvicorn alembic twine ty".split()
)
_ELSEWHERE = frozenset("docker docker-compose podman kubectl xargs".split())
_CONDITIONS = frozenset(("[", "[[", "test", "which", "command"))
_MOVING_OPTION = re.compile(r"-[CF]$|--(?:dir|cwd|chdir|prefix|filter|workspace|package|root)")
_PLAIN = re.compile(r"(?!.*\.\.\.)[\w.][\w.@+/-]{0,300}")
_BUILT = re.compile(r"(?:^|/)(?:node_modules|\.?venv[^/]*|\.?env|dist|_?build|target|out|tmp)/")
# Any other file without an ending may be a program that a build leaves there.
_KEPT = re.compile(r"\.\w+$|(?:^|/)scripts?/|(?:gradlew|mvnw|file)$")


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
            claim.stance = stance if claim.stance == STATED else claim.stance
        return list({claim.stored(): claim for claim in found}.values())

    def _block(self, block: Block, depth: int) -> list[Claim]:
        """What may be skipped, or may fail unnoticed, need not be there."""
        start, found, optional = self.folder, [], False
        for item in block.items:
            if isinstance(item, Step):
                claims = self._step(item, depth)
                tests = not _CONDITIONS.isdisjoint(item.words[:1])
            else:
                claims, tests = self._block(item, depth), False
            if not (optional or item.negated or item.after == "||"):
                found += claims
            optional = item.after == "||" or (item.after == "&&" and (optional or tests))
        certain = block.kind in ("", "(", "{")
        if self.folder != start and block.kind not in ("", "{"):
            self.folder = start if certain else None
        return found if certain else []

    def _step(self, step: Step, depth: int) -> list[Claim]:
        if step.words[:1] in (("cd",), ("pushd",), ("popd",)):
            self.folder = self._entered(step.words[-1]) if step.words[1:] else None
            return []
        program, words = unwrap(step.words)
        wrappers = step.words[: len(step.words) - len(words)]
        if self.folder is None or not words:
            claims = []
        elif outer := next((word for word in wrappers if word in _ELSEWHERE), ""):
            claims = self._paths(option_inputs(outer, step.words))
        elif program in SHELLS and (script := inline_script(program, words)):
            claims = (
                self._block(parse(f"({script}\n)")[0], depth + 1) if depth < _MAX_SCRIPTS else []
            )
        else:
            claims = self._command(program, words, wrappers)
        made = [target for operator, target in step.redirects if ">" in operator]
        names = (posixpath.basename(path.rstrip("/")) for path in made + outputs(program, words))
        self.made.update(name.removesuffix(".git") for name in names if name.strip("."))
        return claims

    def _command(
        self, program: str, words: tuple[str, ...], wrappers: tuple[str, ...]
    ) -> list[Claim]:
        files = inputs(program, words)
        seen_from = self if not any(map(_MOVING_OPTION.match, wrappers + words)) else Shell("")
        claims = seen_from._paths(files)
        call = call_of(program, words[1:])
        managed = (
            wrappers[1:2] == ("run",) and wrappers[0] in _ENVIRONMENTS and "-m" not in wrappers
        )
        if managed and not call and not files and program not in _USUAL_TOOLS:
            call = Call(f"{wrappers[0]} run", [words[0]])
        shell = seen_from if any(map(_MOVING_OPTION.match, wrappers)) else self
        if not call or (folder := shell._entered(call.folder or ".")) is None:
            return claims
        return claims + [
            Claim(RUNNABLE, name, folder, folder="." * shell.known, runner=call.runner)
            for name in call.names
            if _PLAIN.fullmatch(name.replace(":", "")) and name not in files
        ]

    def _entered(self, target: str) -> str | None:
        if target == ".":
            return self.folder
        if self.folder is None or not _PLAIN.fullmatch(target) or self._is_made(target):
            return None
        if not self.known:  # in a document, one `cd` often replaces another
            return "/".join(part for part in target.split("/") if part.strip("."))
        folder = posixpath.normpath(f"{self.folder}/{target}")
        return None if folder.startswith("..") else folder

    def _paths(self, paths: list[str]) -> list[Claim]:
        folder = self.folder or ""
        return [
            Claim(
                PATH_EXISTS,
                "",
                path,
                0,
                STATED if _KEPT.search(path) else HEDGED,
                folder * self.known,
            )
            for path in paths
            if _PLAIN.fullmatch(path) and path.strip("./")
            if not _BUILT.search(f"{folder}/{path}") and not self._is_made(path)
            if not posixpath.normpath(f"{folder or '.'}/{path}").startswith("..")
        ]

    def _is_made(self, path: str) -> bool:
        return not self.made.isdisjoint(path.split("/"))
