"""What is told to cms belongs to the memory, and must go with it. So the ledger keeps no copy."""

import re

from cms.settings import MCP_TOOLS
from cms.text.shell import split
from cms.text.wrappers import program

_TAKE_WORDS = "remember|attach|memories|review|forget|redact|task|log|project"
_CALL = re.compile(rf"\bcms(?:\.exe)?[\"']?\s+(?:--as-agent\s+)?({_TAKE_WORDS})\b")
_TOOL = re.compile(rf"(?:mcp__?)?(?:plugin_cms_)?cms__?(?:{'|'.join(MCP_TOOLS)})")
_REFUSAL = re.compile(r"cms guard: |cms held this call back")
_SUBSTITUTED = re.compile(rf"\$\([^()]{{0,200}}?{_CALL.pattern}")


def without_own_words(command: str) -> str:
    """`cms remember "…" && make` becomes `cms remember … && make`."""
    if "cms" not in command or not _CALL.search(command):
        return command
    if found := _SUBSTITUTED.search(command):
        return f"cms {found[1]} …"
    is_fed = False
    for step in split(command):
        if program(step.words) == "cms" and (found := _CALL.search(step.text)):
            is_fed = is_fed or bool(step.heredoc) or "$" in step.text or "<<<" in command
            if is_fed or step.text not in command:  # its words may stand anywhere in the line
                return f"cms {found[1]} …"
            command = command.replace(step.text, f"cms {found[1]} …", 1)
        is_fed = step.after == "|"
    return command


def is_own_tool(tool: str) -> bool:
    """Of the MCP server, under any client's name for it."""
    return "cms_" in tool and bool(_TOOL.fullmatch(tool))


def is_own_refusal(output: str) -> bool:
    """Each client puts a few words of its own before it."""
    return bool(_REFUSAL.search(output, 0, 400))
