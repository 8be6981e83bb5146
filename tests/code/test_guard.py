"""Rules, and the hook that holds the client's tools to them."""

import json
import os
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from cms import clock, paths
from cms.code.guard import places, searches
from cms.code.guard.rules import Rules, follow_moves
from cms.errors import CmsError, UsageError
from cms.service.code.guarding import add_rules, list_rules, remove_rule
from cms.store import journal
from tests.support import SCRIPTS, cms, cms_json, configure, git, raw_hook, repository

needs_links = pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
FILES = {
    "src/pay.py": "RATE = 1\n",
    "src/cart.py": "from src.pay import RATE\n",
    "src/view.py": "from src import cart\n",
    "src/main.py": "import src.view\n",
    "secrets/token.txt": "hunter2\n",
    ".env": "KEY=sesame\n",
    ".gitignore": ".env\n",
}


@pytest.fixture
def shop(tmp_path, monkeypatch):
    root = repository(tmp_path.resolve() / "shop")
    for path, text in FILES.items():
        (root / path).parent.mkdir(exist_ok=True)
        (root / path).write_text(text)
    git(root, "add", ".")
    git(root, "commit", "-m", "Files")
    monkeypatch.chdir(root)
    return root


def event(tool, cwd=".", **arguments):
    call = {"tool_name": tool, "tool_input": arguments, "cwd": os.path.abspath(cwd)}
    return json.dumps({"hook_event_name": "PreToolUse", "session_id": "s"} | call, default=str)


def answer(tool, environment=None, **arguments):
    printed = raw_hook(event(tool, **arguments).encode(), **environment or {})
    return json.loads(printed)["hookSpecificOutput"] if printed else {}


def denial(tool, **arguments):
    """The reason that the agent is given, or '' if the hook says nothing at all."""
    found = answer(tool, **arguments)
    assert not found or found["permissionDecision"] == "deny"
    assert journal.read("errors", 0, 2) == []
    return found.get("permissionDecisionReason", "")


def ruled(root, *candidates):
    return [path for path in candidates if Rules().on(str(root), path)]


def test_protect_stops_changes_and_says_what_to_do(shop):
    rule = cms_json("guard", "protect", "src/pay.py", "--reason", "Audited: don't touch ✓")
    assert "cms install" in rule["warnings"][0]
    for tool in ("Edit", "MultiEdit", "Write"):
        reason = denial(tool, file_path=shop / "src/pay.py")
        assert "Audited: don't touch ✓" in reason and rule["id"] in reason
        assert "cms change edit src/pay.py --reason" in reason and "cms change approve" in reason
    assert denial("NotebookEdit", notebook_path="src/pay.py")
    assert "cms change move src/pay.py src/b.py" in denial("Bash", command="mv src/{pay,b}.py")
    assert not denial("Read", file_path=shop / "src/pay.py")
    assert not denial("Edit", file_path=shop / "src/cart.py")
    assert [each["path"] for each in cms_json("guard", "list")] == ["src/pay.py"]
    assert "Lifted" in cms("guard", "remove", rule["id"][:5]).stdout
    assert not denial("Edit", file_path=shop / "src/pay.py")


def test_exclude_stops_reading_and_searches_that_are_aimed_at_it(shop):
    add_rules("exclude", ["secrets/", ".env"], "credentials")
    assert "credentials" in denial("Read", file_path=shop / "src/../secrets/token.txt")
    assert denial("Write", file_path=shop / "secrets/new/file")
    assert denial("LS", path=shop / "secrets")
    assert denial("Grep", pattern="absent", path="secrets")
    assert denial("Grep", pattern="absent", glob="secrets/**")
    assert denial("Glob", pattern="*", path=shop / "secrets")
    assert denial("Glob", pattern="{src,secrets}/**/*")
    assert denial("PowerShell", command="Get-Content .\\.env")
    assert not denial("Glob", pattern="**/*")
    assert not denial("Read", file_path=shop / "secrets.md")


def test_a_search_from_above_is_denied_only_if_it_could_show_excluded_text(shop):
    add_rules("exclude", ["secrets", ".env"], "credentials")
    assert "Narrow the call" in denial("Grep", pattern="hunter\\d")
    assert denial("Grep", pattern="HUNTER", **{"-i": True})
    assert denial("Grep", pattern=".", path=shop.parent)
    assert denial("Grep", pattern="sesame", glob="*")  # a glob overrides .gitignore
    for passing in ({"glob": "*.py"}, {"glob": "!secrets"}, {"type": "py"}, {"path": "src"}):
        assert not denial("Grep", pattern=".", **passing)
    for pattern in ("RATE", "HUNTER", "sesame", "(a+)+RATE$"):
        assert not denial("Grep", pattern=pattern)
    with open("secrets/dump", "wb") as file:
        file.truncate(searches.MAX_BYTES + 1)
    assert "secrets/dump" in denial("Grep", pattern="RATE")


@pytest.mark.parametrize(
    ("folder", "typed", "covered", "free"),
    [
        (".", "*.pem", ["a.pem", "deep/er/.b.pem"], ["a.pem.txt"]),
        (".", "./*.pem", ["a.pem"], ["src/a.pem"]),
        ("src", "*.pem", ["src/a.pem", "src/b/a.pem"], ["a.pem"]),
        (".", "src/*.py", ["src/new.py"], ["src/a/b.py", "lib/src/a.py"]),
        (".", "**/.env", [".env", "api/.env"], [".env.example"]),
        (".", ".env", [".env"], ["api/.env"]),
        (".", "*.{pem,key}", ["a.pem", "b/a.key"], ["a.crt"]),
        (".", "app/[id]/*.tsx", ["app/[id]/page.tsx"], ["app/new/page.tsx"]),
        (".", "db/*", ["db/a", "db/a/b"], ["dbs/a"]),
        ("src", "../new folder/é", ["new folder/é/x"], ["new folder/e"]),
        (".", ".", ["anything"], ["../beside"]),
    ],
)
def test_what_a_rule_covers(shop, folder, typed, covered, free):
    add_rules("protect", [typed], "why", project=folder)
    assert ruled(shop, *covered, *free) == covered
    remove_rule(typed, project=folder)
    assert ruled(shop, *covered) == []


@needs_links
def test_links_lead_to_and_from_a_rule(shop, tmp_path):
    Path(tmp_path, "real.cfg").write_text("")
    Path("app.cfg").symlink_to(tmp_path / "real.cfg")
    Path(tmp_path, "door").symlink_to(shop / "src")
    Path("loop").symlink_to("loop")
    os.link("src/pay.py", tmp_path / "hard")
    add_rules("protect", ["app.cfg", "src/pay.py"], "why")
    others = ["real.cfg", "door/pay.py", "door/../src/pay.py", "hard"]
    assert ruled(tmp_path, *others, "door/cart.py", "shop/loop/x") == others


@needs_links
def test_case_is_ignored_where_the_file_system_ignores_it(shop):
    add_rules("exclude", ["secrets/*é.pem"], "why")
    if not os.path.exists("SECRETS"):
        assert ruled(shop, "Secrets/É.PEM") == []
        Path("SECRETS").symlink_to("secrets")  # as such a file system looks
    assert ruled(shop, "Secrets/É.PEM", "secrets/e\u0301.pem") == [
        "Secrets/É.PEM",
        "secrets/e\u0301.pem",
    ]


def test_windows_spellings(monkeypatch):
    monkeypatch.setattr(places, "WINDOWS", False)
    assert places.absolute("D:\\Code\\a.py", "/") == "/mnt/d/Code/a.py"
    monkeypatch.setattr(places, "WINDOWS", True)
    monkeypatch.setattr(places.os, "path", __import__("ntpath"))
    spelt = ("/d/Code/a.py", "\\\\?\\d:\\Code\\a.py", "Code\\a.py")
    found = {places.absolute(path, "d:\\") for path in spelt}
    monkeypatch.undo()
    assert found == {"d:/Code/a.py"}


def test_a_rule_holds_in_worktrees_and_clones_and_after_a_move(shop, tmp_path, monkeypatch):
    git(shop, "worktree", "add", tmp_path / "fix")
    add_rules("protect", ["pay.py"], "why", project=str(tmp_path / "fix/src"))
    git(shop, "worktree", "remove", tmp_path / "fix")
    git(shop, "worktree", "add", ".claude/worktrees/a")
    git(tmp_path, "clone", shop, "clone")
    namesake = repository(tmp_path / "other/shop")
    for root in (shop, shop / ".claude/worktrees/a", tmp_path / "clone"):
        assert denial("Edit", file_path=root / "src/pay.py", cwd=namesake)
        assert len(list_rules(project=str(root), limit=9)) == 1
    assert not denial("Edit", file_path=namesake / "src/pay.py")
    assert list_rules(project=str(namesake), limit=9) == []
    monkeypatch.chdir(tmp_path)
    assert ruled(shop.rename(tmp_path / "store"), "src/pay.py")


def test_clones_of_one_remote_share_rules(tmp_path):
    one = repository(tmp_path / "one", "git@example.com:acme/shop.git")
    other = repository(tmp_path / "other", "https://example.com/acme/shop")
    add_rules("protect", ["a.py"], "why", project=str(one))
    assert ruled(other, "a.py")


def test_plain_folders_and_paths_outside_any_project(shop, home, tmp_path):
    (tmp_path / "plain").mkdir()
    add_rules("protect", ["notes.txt"], "why", project=str(tmp_path / "plain"))
    add_rules("exclude", ["~/.aws"], "why")
    assert denial("Write", file_path=tmp_path / "plain/notes.txt")
    assert denial("Bash", command="cat ~/.aws/config", cwd=tmp_path)
    assert [Path(rule["path"]) for rule in list_rules(limit=9)] == [home.resolve() / ".aws"]
    assert len(cms_json("guard", "list", "--all")) == 2


def test_a_rule_follows_its_file(shop):
    add_rules("protect", ["src/pay.py"], "why")
    follow_moves(str(shop), [("src", "lib", clock.now())])
    follow_moves(str(shop), [("lib/pay.py", "lib/bill.py", clock.now())])
    assert ruled(shop, "src/pay.py", "lib/bill.py", "lib/cart.py") == ["src/pay.py", "lib/bill.py"]


def test_dependents_get_a_warning_once_and_no_denial(shop):
    add_rules("protect", ["src/pay.py"], "rates are audited", hops=2)
    assert answer("Edit", file_path="src/view.py", environment={"CMS_DISABLE": "1"}) == {}
    warned = answer("Edit", file_path="src/view.py")
    assert "permissionDecision" not in warned
    assert "imports src/pay.py through src/cart.py" in warned["additionalContext"]
    assert "rates are audited" in warned["additionalContext"]
    assert answer("Edit", file_path="src/view.py") == answer("Edit", file_path="src/main.py") == {}


def test_nothing_switches_the_guard_off(shop):
    add_rules("protect", ["src/pay.py"], "why")
    cms("sync")
    call = {"file_path": "src/pay.py"}
    for environment in ({"CMS_BUDGET_MS": "0"}, {"CMS_BUDGET_MS": "x"}, {"CMS_DISABLE": "1"}):
        assert denial("Edit", environment=environment, **call)
    with closing(sqlite3.connect(paths.database(), isolation_level=None)) as writer:
        writer.execute("PRAGMA locking_mode = EXCLUSIVE")
        writer.execute("BEGIN EXCLUSIVE")
        assert denial("Edit", **call)
    Path(paths.database()).write_bytes(b"junk" * 999)
    for settings in ("[inject]\nenabled = false", f"[sync]\nexclude = ['{shop}']", "[broken"):
        configure(settings)
        assert denial("Edit", **call)
    assert cms_json("guard", "exclude", ".env", "-r", "why")["kind"] == "exclude"


def test_it_waits_for_a_slow_event_of_a_subagent(shop):
    add_rules("protect", ["src/pay.py"], "why")
    sent = json.dumps(json.loads(event("Edit", file_path="src/pay.py")) | {"agent_id": "a"})
    pipe = subprocess.PIPE
    with subprocess.Popen([SCRIPTS / "cms-hook"], stdin=pipe, stdout=pipe) as child:
        time.sleep(0.5)
        assert b'"deny"' in child.communicate(sent.encode())[0]


def test_a_call_too_large_to_follow_is_denied_if_it_has_a_ruled_name(shop):
    add_rules("exclude", ["*.pem"], "why")
    for padding in ("true; " * 3000, "( " * 99, "for a in */* */*; do " * 9 + ":;" + " done;" * 9):
        assert "Split it" in denial("Bash", command=f"{padding} true; cat a.pem")
        assert not denial("Bash", command=f"{padding} true")


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: "",
        lambda text: text[:60],
        lambda text: text + text,
        lambda text: "[" * 99_999,
        lambda text: text.replace('"protect"', '"protct"'),
        lambda text: text.replace('"hops": 0', '"hops": null'),
        lambda text: text.replace("src/", "\\u0000"),
        lambda text: text.replace('"format": 1', '"format": 2'),
    ],
)
def test_a_damaged_file_is_reported_and_kept_while_its_spare_holds(shop, damage):
    add_rules("protect", ["src/pay.py"], "why")
    file = Path(paths.guard())
    file.write_text(damaged := damage(file.read_text()))
    assert denial("Edit", file_path="src/pay.py")
    with pytest.raises(CmsError, match=r"Cannot use .*guard\.json.* copy .*last-good"):
        add_rules("protect", ["src/cart.py"], "why")
    follow_moves(str(shop), [("src/pay.py", "src/bill.py", clock.now())])
    assert file.read_text() == damaged


def test_without_a_spare_the_session_and_doctor_are_told(shop):
    configure("")
    Path(paths.guard()).write_text("{")
    assert "No rule holds" in answer("Read", file_path="a")["additionalContext"]
    assert "guard.json" in cms("doctor", code=1).stdout


def test_doctor_notices_an_outdated_matcher(shop, home):
    cms("install")
    assert add_rules("protect", ["src"], "why")["warnings"] == []
    settings = home / ".claude/settings.json"
    settings.write_text(settings.read_text().replace("|Read|", "|"))
    assert "the guard misses Read" in cms("doctor", code=1).stdout
    assert "before Read" in add_rules("exclude", [".env"], "why")["warnings"][0]


def test_an_agent_may_add_and_strengthen_rules_but_no_more(shop, monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    first = add_rules("protect", ["src"], "why", hops=2)
    for reason, hops in (("why", 1), ("feel free", None)):
        with pytest.raises(CmsError, match="Only a person"):
            add_rules("protect", ["src"], reason, hops=hops)
    assert add_rules("exclude", ["src"], "why")["id"] == first["id"]
    for command in (["protect", "src", "-r", "why"], ["remove", "src"]):
        assert "Only a person" in cms("guard", *command, code=1).stderr
    assert [rule["kind"] for rule in list_rules(limit=9)] == ["exclude"]


def test_reasons_are_required_redacted_and_capped(shop):
    for path, reason in (("src", " \n"), ("", "why")):
        with pytest.raises(UsageError):
            add_rules("protect", [path], reason)
    rule = add_rules("protect", ["src"], "has DB_TOKEN=Fake9pw " + "and more " * 999)
    assert len(rule["reason"]) <= 500 and "Fake9pw" not in Path(paths.guard()).read_text()
    with pytest.raises(CmsError, match="falls under rule"):
        remove_rule("src/pay.py")


def test_writers_at_once_lose_no_rule(shop):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: add_rules("protect", [f"file{n}"], "why"), range(16)))
    assert len(list_rules(limit=99)) == 16


def test_the_hook_loads_no_more_than_the_call_needs(shop):
    def loaded(tool, **arguments):
        script = """import os, sys
before = set(sys.modules)
os._exit = lambda code: print(*set(sys.modules) - before, file=sys.stderr)
from cms.hook.main import main
main()"""
        sent = event(tool, **arguments).encode()
        done = subprocess.run([sys.executable, "-c", script], input=sent, capture_output=True)
        return set(done.stderr.decode().split())

    assert not any("guard" in name for name in loaded("Bash", command="ls"))
    add_rules("exclude", ["secrets"], "why")
    for names in (loaded("Edit", file_path="secrets/a"), loaded("Grep", pattern="RATE")):
        assert "cms.hook.guarding" in names
        assert {name for name in names if name.partition(".")[0] != "cms"} <= {"_json", "gc"}
