"""Measure what redaction changes in real transcripts, and how long it takes.

    python benchmarks/redaction.py ~/.claude/projects            shares and speed
    python benchmarks/redaction.py ~/.claude/projects --list     each change, secrets included
    python benchmarks/redaction.py --hostile                     growth on repetitive lines

Texts are prompts, replies, thinking, commands, other tool inputs, shell output and errors. The
last three are cut to about what sync keeps of them, unless --whole is given.
"""

import argparse
import json
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from cms.text.redact import MARK, drop_blobs, redact

INPUT_LENGTH = 600
OUTPUT_LENGTH = 2500
HOSTILE_UNITS = [
    *"a eyJ- sk- token= password=$ key: pw=a, a@ ://a:@ ://a:b@c &sig= cookie:a= hooks/".split(),
    *['secret="', "secret='\\", "bearer ", "curl -u ", "mysql -p", "password is ", "by '"],
    *["echo | sudo -S ", "a" * 199 + " ", "data:;base64,", "eyJ" + "a" * 20 + "!"],
    "-----BEGIN PRIVATE KEY-----",
    "-----END PRIVATE KEY----- 1 2 3 4 5 6 7 8 9",
]


def blocks_in(transcript: Path) -> Iterator[dict[str, Any]]:
    with transcript.open("rb") as lines:
        for line in lines:
            try:
                record = json.loads(line)
                if record["type"] not in ("user", "assistant"):
                    continue
                content = record["message"]["content"]
            except (ValueError, KeyError, TypeError):
                continue
            yield from [{"text": content}] if isinstance(content, str) else content


def texts_in(transcript: Path, *, whole: bool) -> Iterator[str]:
    shell_calls = set()
    for block in blocks_in(transcript):
        if block.get("type") == "tool_use":
            if block["name"] == "Bash":
                shell_calls.add(block["id"])
            for name, value in block["input"].items():
                if isinstance(value, str):
                    yield value if whole or name == "command" else value[:INPUT_LENGTH]
        elif block.get("type") == "tool_result":
            if whole or block["tool_use_id"] in shell_calls or block.get("is_error"):
                output = block.get("content") or ""
                if not isinstance(output, str):
                    output = "\n".join(part.get("text", "") for part in output)
                yield output if whole else output[:OUTPUT_LENGTH]
        else:
            yield block.get("text") or block.get("thinking") or ""


def changes(text: str, redacted: str) -> Iterator[tuple[str, str]]:
    """Each removed value, with the text that leads up to it."""
    kept = redacted.split(MARK)
    at = len(kept[0])
    for number, following in enumerate(kept[1:], 2):
        end = len(text) - len(following) if number == len(kept) else text.find(following, at + 1)
        if text[at:end] != MARK:
            yield text[max(0, at - 40) : at].rpartition("\n")[2], text[at:end]
        at = end + len(following)


def seconds(function: Callable[[str], str], texts: list[str], rounds: int) -> float:
    """Processor time of the fastest round."""
    times = []
    for _ in range(rounds):
        start = time.process_time()
        for text in texts:
            function(text)
        times.append(time.process_time() - start)
    return min(times)


def report(texts: list[str], *, listing: bool) -> None:
    changed = [(text, redacted) for text in texts if (redacted := redact(text)) != text]
    found = Counter(change for pair in changed for change in changes(*pair))
    if listing:
        for (lead, value), count in sorted(found.items()):
            print(f"{count:4} {lead!r} {value[:80]!r}")
    size = sum(map(len, texts))
    removed = sum(len(value) * count for (_, value), count in found.items())
    print(f"texts       {len(texts):,}, changed {len(changed):,} ({len(changed) / len(texts):.3%})")
    print(f"characters  {size:,}, removed {removed:,} ({removed / size:.4%})")
    print(f"unstable    {sum(redact(redacted) != redacted for _, redacted in changed)}")
    print(f"with blobs  {sum(drop_blobs(text) != text for text in texts)}")
    print(f"redact      {seconds(redact, texts, 5):.3f} s")
    print(f"drop_blobs  {seconds(drop_blobs, texts, 5):.3f} s")


def report_growth(size: int) -> None:
    """Ten times the line should take about ten times as long."""
    for unit in HOSTILE_UNITS:
        short, long = (
            seconds(lambda text: drop_blobs(redact(text)), [unit * (length // len(unit))], 1)
            for length in (size // 10, size)
        )
        print(f"{unit[:30]!r:34} {short:7.3f} s {long:7.3f} s")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("projects", type=Path, nargs="?", help="a folder of transcripts")
    parser.add_argument("--list", action="store_true", help="print each change")
    parser.add_argument("--whole", action="store_true", help="take every tool's text, uncut")
    parser.add_argument("--hostile", type=int, nargs="?", const=10_000_000, metavar="LENGTH")
    arguments = parser.parse_args()
    if arguments.hostile:
        report_growth(arguments.hostile)
        return
    files = sorted(arguments.projects.rglob("*.jsonl")) if arguments.projects else []
    texts = [text for file in files for text in texts_in(file, whole=arguments.whole) if text]
    if not texts:
        parser.error("name a folder that holds transcripts")
    report(texts, listing=arguments.list)


if __name__ == "__main__":
    main()
