"""From install to uninstall, as the README has it, through the real programs."""

import json

from tests.support import (
    Transcript,
    ask,
    cms,
    cms_json,
    commit,
    failure,
    git,
    hook,
    proven,
    repository,
)

DEPLOY = "./scripts/deploy.sh --env staging"
ERROR = "ModuleNotFoundError: No module named 'gen'"
FILES = {
    "shop/cart.py": "def total(items):\n    return round(sum(items), 2)\n",
    "scripts/deploy.sh": "#!/bin/sh\n",
    "Makefile": "test:\n\tpytest\ngenerate:\n\ttouch gen.py\n",
}


def test_a_days_work(home, monkeypatch):
    monkeypatch.chdir(shop := commit(repository(home / "shop"), files=FILES))
    proven(DEPLOY, "Deploy to staging", cwd=shop)
    settings = home / ".claude" / "settings.json"
    settings.write_text('{"theme": "dark"}')

    greeting = cms("install").stdout
    assert "Found 2 sessions in 1 project" in greeting and "bootstrap" not in greeting
    assert "SessionStart" in json.loads(settings.read_text())["hooks"]
    assert cms_json("doctor")["ok"]
    assert DEPLOY in cms("search", "deploy").stdout

    # The morning's session meets an error and solves it. Its Stop has that read.
    morning = {"session_id": "morning", "cwd": shop}
    assert DEPLOY in hook("SessionStart", source="startup", **morning)
    assert failure("make test", ERROR, **morning) == ""
    session = Transcript("morning", shop).live().prompt("Run the tests, then fix the rounding")
    session.run("make test", ERROR, exit=2).run("make generate").run("make test", "3 passed in 1s")
    session.edit(f"{shop}/shop/cart.py").reply("The rounding is fixed.").save()
    hook("Stop", **morning)
    (hit,) = cms_json("search", "ModuleNotFoundError", "--failed")
    assert "make generate" in cms("show", hit["id"][:8]).stdout
    assert "run `make generate` first" in failure("make test", ERROR, session_id="noon", cwd=shop)

    # What was said of a file follows it to its new name.
    cms("remember", "Totals are rounded last", "--on", "shop/cart.py")
    cms("remember", "The function `total` in shop/cart.py must never use floats")
    git(shop, "mv", "shop/cart.py", "shop/basket.py")
    commit(shop, "Rename the module")
    assert "total is at shop/basket.py:1" in cms("check").stdout
    read = {"tool_name": "Read", "tool_input": {"file_path": shop / "shop" / "basket.py"}}
    assert "Totals are rounded last" in hook("PostToolUse", session_id="later", cwd=shop, **read)
    told = ask("may the function total use floats?", session_id="evening", cwd=shop)
    assert "`total` in shop/basket.py" in told

    cms("task", "start", "Rework the login", "--next", "add the form")
    cms("handoff", "--output", "handoff.md")
    packet = (shop / "handoff.md").read_text("utf-8")
    for wanted in ("Rework the login", "add the form", "Changed: shop/basket.py", DEPLOY):
        assert wanted in packet

    assert "Your memory stays" in cms("uninstall").stdout
    assert settings.read_text() == '{"theme": "dark"}' and not (home / ".claude.json").exists()
    assert len(cms_json("memories", "--kind", "note")) == 2
