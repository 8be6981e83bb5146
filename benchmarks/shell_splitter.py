"""Compare the shell splitter with tree-sitter's bash grammar, and time `invocations`.

    python benchmarks/shell_splitter.py CORPUS/projects [--show]

Two readings agree when they find the same simple commands in the same order, each with the same
text: assignments and words as written, without redirects. Substitutions are not entered.
"""

import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tree_sitter import Node
from tree_sitter_language_pack import get_parser

from cms.text.invocations import invocations
from cms.text.shell import split

SIMPLE = {"command", "declaration_command", "unset_command", "test_command"}
ASSIGNMENTS = {"variable_assignment", "variable_assignments"}
SUBSTITUTIONS = {"command_substitution", "process_substitution", "heredoc_body"}


def bash_commands(projects: Path) -> list[str]:
    """The command of every Bash call, each call once."""
    calls: dict[str, str] = {}

    def collect(value: dict[str, Any]) -> dict[str, Any]:
        if value.get("type") == "tool_use" and value.get("name") == "Bash":
            command = value.get("input", {}).get("command")
            if isinstance(command, str):
                calls[value["id"]] = command
        return value

    decoder = json.JSONDecoder(object_hook=collect)
    for path in sorted(projects.rglob("*.jsonl")):
        with path.open(encoding="utf-8", errors="replace") as lines:
            for line in lines:
                at = 0
                try:
                    while '"Bash"' in line and line.startswith("{", at):  # records can be glued
                        at = decoder.raw_decode(line, at)[1]
                except ValueError:
                    continue
    return list(calls.values())


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def grammar_steps(node: Node, found: list[str]) -> list[str]:
    if node.type in SIMPLE:
        words = (child for child in node.children if not child.type.endswith("_redirect"))
        found.append(" ".join(map(text_of, words)))
    elif node.type in ASSIGNMENTS:
        found.append(text_of(node))
    elif node.type == "file_redirect" and found:
        # The grammar takes the arguments after a redirect for more destinations.
        for argument in node.children_by_field_name("destination")[1:]:
            found[-1] += " " + text_of(argument)
    elif node.type not in SUBSTITUTIONS:
        for child in node.children:
            grammar_steps(child, found)
    return found


def comparable(steps: list[str]) -> list[str]:
    return [" ".join(step.replace("\\\n", "").split()) for step in steps if step]


def readings(commands: list[str]) -> Iterator[tuple[str, list[str], list[str]]]:
    """Each distinct command that the grammar accepts, with our steps and the grammar's."""
    parser = get_parser("bash")
    for command in dict.fromkeys(commands):
        root = parser.parse(command.encode(errors="replace")).root_node
        if not root.has_error:
            ours = [step.text for step in split(command)]
            yield command, comparable(ours), comparable(grammar_steps(root, []))


def main() -> None:
    commands = bash_commands(Path(sys.argv[1]))
    started = time.process_time()
    found = sum(len(invocations(command)) for command in commands)
    seconds = time.process_time() - started
    compared = list(readings(commands))
    differing = [reading for reading in compared if reading[1] != reading[2]]
    if "--show" in sys.argv:
        for command, ours, theirs in differing:
            print(f"{command!r}\n  cms:         {ours}\n  tree-sitter: {theirs}\n")
    distinct = len(set(commands))
    print(f"{len(commands)} calls, {distinct} distinct commands")
    print(f"{distinct - len(compared)} left out because tree-sitter reports an error")
    print(f"{len(compared) - len(differing)} of {len(compared)} agree")
    print(f"{found} invocations found in {seconds:.3f} s of CPU")


if __name__ == "__main__":
    main()
