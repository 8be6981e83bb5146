"""How often a stated memory answers a prompt that needs it, and one that does not.

usage: python benchmarks/stated_relevance.py PROJECTS [--embed]

The memories of stated_relevance.txt are made up, each with two prompts that it bears on. The
prompts in PROJECTS stand for those that it does not; a few of them do, so that rate is a ceiling.
"""

import sys
import tempfile
from pathlib import Path

from harness import living_in_a_scratch_home


def main() -> None:
    lines = Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines()
    cases = [[part.strip() for part in line.split("|")] for line in lines if line[:1] != "#"]
    projects = Path(sys.argv[1]).resolve()
    with living_in_a_scratch_home() as home, tempfile.TemporaryDirectory() as work:
        home.link_history(projects)
        from cms.service.meaning.embedding import embed
        from cms.service.memory.remembering import remember
        from cms.service.previewing import context
        from cms.service.syncing import sync
        from cms.store import database

        sync()
        with database.opened() as db:
            query = "SELECT DISTINCT unpacked(text) FROM observations WHERE kind = 'prompt'"
            others = [row[0] for row in db.execute(query)]
        ids = [remember(text, project=work)["id"] for text, *_ in cases]
        if "--embed" in sys.argv:
            embed(project=work)

        def offered(prompt: str) -> list[dict[str, str]]:
            items = context(prompt, project=work)["items"]
            return [item for item in items if item["type"] == "memory"]

        asked = [(id, prompt) for id, case in zip(ids, cases, strict=True) for prompt in case[1:]]
        missed = [prompt for id, prompt in asked if all(i["id"] != id for i in offered(prompt))]
        alarms = [(prompt, items[0]["text"]) for prompt in others if (items := offered(prompt))]
    for prompt in missed:
        print(f"missed: {prompt}")
    for prompt, text in alarms:
        print(f"alarm: {prompt[:90]!r} got {text[:70]!r}")
    print(
        f"{len(cases)} memories answered {1 - len(missed) / len(asked):.0%} of {len(asked)} prompts"
    )
    print(f"and {len(alarms) / len(others):.1%} of {len(others)} prompts from other projects")


if __name__ == "__main__":
    main()
