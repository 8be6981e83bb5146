"""The commands in a document's code, which are seldom one script that runs from top to bottom."""

import re
from collections.abc import Iterator

from cms.code.claims.claim import IMPLIED, Claim
from cms.code.claims.commands import Shell
from cms.code.claims.hedges import is_placeholder

# "make sure that", "just the tests" and "run make again" ask for no target.
_ENGLISH = frozenset(
    "a an the it this that these them sure to and or in on for with is are of as by from use your "
    "any one some changes commands scripts targets first again before after then once locally "
    "manually directly instead when if at without here there yourself".split()
)
_LINE = re.compile(r"(?m)^(?:.*\\\n)*+.*")
_PROMPT = re.compile(r"(?m)^[$%❯] ")
_HEREDOC = re.compile(r"<<-? ?['\"]?(\w+)")
_OPENS = re.compile(r"(?:if|for|while|until|case) |\w++ ?\(\) ?\{")
_CLOSES = re.compile(r"(?:^|; ?)(?:fi|done|esac|\})(?!\w)")


def in_line(command: str, shell: Shell | None = None) -> list[Claim]:
    claims = (shell or Shell("")).claims(re.sub(r"<\w[^<>]*+>", "$X", command), IMPLIED)
    return [] if any(claim.subject in _ENGLISH for claim in claims) else claims


def in_block(text: str, labelled: bool) -> Iterator[tuple[Claim, int, int, str]]:
    """Each claim with its start and end, and the comment that goes with it."""
    shell, comment, prompted = Shell(""), "", bool(_PROMPT.search(text))
    for line in _unconditional(text):
        prompt = _PROMPT.match(line[0])
        command, _, remark = f" {line[0][2 if prompt else 0 :]}".partition(" #")
        program = "".join(command.split()[:1])
        listed = (
            not labelled and not program.startswith("./") and ("/" in program or "." in program)
        )
        if not program:
            comment = remark
        elif prompt or not (prompted or listed):
            for claim in in_line(command, shell):
                yield claim, *line.span(), f"{comment} {remark}"
        # What follows a gap or `cd web && ...` may be meant for either folder.
        if (not program or "&&" in command) and shell.folder and not is_placeholder(shell.folder):
            shell.folder = ""


def _unconditional(text: str) -> Iterator[re.Match[str]]:
    """The lines outside heredocs, conditions, loops and functions."""
    depth, delimiter = 0, ""
    for line in _LINE.finditer(text):
        if delimiter:
            delimiter = "" if line[0] == delimiter else delimiter
            continue
        depth += bool(_OPENS.match(line[0]))
        if not depth:
            yield line
        depth -= bool(depth and _CLOSES.search(line[0]))
        delimiter = heredoc[1] if (heredoc := _HEREDOC.search(line[0])) else ""
