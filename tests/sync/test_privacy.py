import os
import stat
from pathlib import Path

import pytest

from cms import paths
from cms.errors import CmsError
from cms.service.care import take_snapshot
from cms.service.listing import history
from cms.service.showing import show
from cms.service.syncing import sync
from cms.sync.events import SPEECH_CAP
from tests.support import Transcript, ask, configure, git, proven, repository, stored_bytes, texts

SECRET = "Fake" + "9pw"
SHAPES = [
    f"curl -u ci:{SECRET} https://example.com",
    f"redis-cli -u redis://:{SECRET}@db",
    f"DB_TOKEN={SECRET} make",
    f"my password is {SECRET}",
    f"数据库密码是 {SECRET}",
    f'curl -b "sessionid={SECRET}" https://example.com',
    f"{'words ' * 30}DB_TOKEN={SECRET}{' words' * 200}",
]


@pytest.mark.parametrize("shape", SHAPES)
def test_no_secret_reaches_any_file(shape):
    session = Transcript().prompt(shape).reply(shape).run(shape, shape, description=shape)
    session.edit("/srv/shop/.env", new=shape).call("Grep", pattern=shape).result(shape, True)
    session.result(shape, id="never-called").raw(
        {"type": "summary", "summary": shape, "leafUuid": "x"}
    )
    session.record("queue-operation", operation="enqueue", content=shape).save()
    sync()
    take_snapshot()
    ask(shape, environment={"CMS_BUDGET_MS": "0"})  # kept for late delivery
    assert b"[REDACTED]" in stored_bytes()
    assert SECRET.lower().encode() not in stored_bytes().lower()


def test_no_secret_hides_in_a_long_output():
    Transcript().run("env", "\n".join(SHAPES * 4), exit=1).save()
    sync()
    output = show(history()[0]["id"])["output"]
    assert "DB_TOKEN=[REDACTED]" in output
    assert SECRET not in output


def test_ports_and_commit_hashes_survive():
    command = "ssh -p 2200 box git show 3f786850e387550fdab836ed7e6dc881de23001b"
    Transcript().run(command).save()
    sync()
    assert history()[0]["command"] == command


def test_a_key_that_straddles_the_cap_is_redacted():
    key = "-----BEGIN RSA PRIVATE" + " KEY-----\n" + ("MIIEvQ9z" * 8 + "\n") * 40 + "-----END"
    Transcript().prompt("word " * (SPEECH_CAP // 5 - 30) + key).save()
    sync()
    assert "MIIEvQ9z" not in texts("word")[0]
    assert b"miievq9z" not in stored_bytes().lower()


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_the_data_folder_is_private_even_if_it_was_not():
    Path(paths.data_folder()).mkdir(mode=0o755)
    proven("make test")
    sync()
    take_snapshot()
    assert ask("run make test")
    folder = Path(paths.data_folder())
    assert [p for p in [folder, *folder.rglob("*")] if stat.S_IMODE(p.stat().st_mode) & 0o077] == []


@pytest.mark.parametrize("pattern", ["/srv/secret", "/srv/secret/", "/srv/s*ret", "secret"])
def test_an_excluded_project_leaves_no_trace(pattern):
    configure(f"[sync]\nexclude = ['{pattern}']")
    hidden = Transcript("s1", "/srv/secret/api")
    hidden.raw({"type": "summary", "summary": "zebra title", "leafUuid": "x"})
    hidden.raw({"type": "queue-operation", "operation": "enqueue", "content": "zebra queued"})
    hidden.prompt("zebra").run("zebra", "zebra").prompt("zebra elsewhere", cwd="/tmp").save()
    titles = Transcript("s2", "/srv/secret")
    titles.raw({"type": "summary", "summary": "zebra alone", "leafUuid": "y"}).save()
    Transcript("s3", "/srv/secret-not").prompt("giraffe").save()
    sync()
    assert b"zebra" not in stored_bytes()
    assert texts("giraffe") == ["giraffe"]


def test_excluding_a_repository_covers_its_worktrees_and_silences_the_hook(home):
    shop = repository(home / "shop")
    git(shop, "worktree", "add", home / "elsewhere")
    proven("make test", cwd=shop)
    sync()
    assert ask("run make test", cwd=shop)
    configure("[sync]\nexclude = ['~/shop']")
    Transcript("s9", home / "elsewhere").prompt("zebra").save()
    sync()
    assert texts("zebra") == []
    assert ask("run make test", cwd=shop, session_id="next") == ""


def test_lifting_an_exclusion_reads_the_project():
    configure("[sync]\nexclude = ['/srv/shop']")
    Transcript().prompt("zebra").save()
    sync()
    configure("")
    sync()
    assert texts("zebra") == ["zebra"]


def test_nothing_is_read_while_the_exclusions_cannot_be():
    configure("[sync]\nexlude = ['/srv/shop']")
    Transcript().prompt("zebra").save()
    with pytest.raises(CmsError, match="exlude"):
        sync()
    assert b"zebra" not in stored_bytes()


def test_a_secret_that_something_else_names_is_redacted():
    session = Transcript().run("printenv DB_PASSWORD", SECRET).run("gh auth token", SECRET)
    session.run("cat ~/.pgpass", f"localhost:5432:shop:me:{SECRET}")
    session.edit("/srv/shop/.env", "Old9value", SECRET)
    session.edit(
        "k8s.yml", "- name: DB_PASSWORD\n  value: x", f"- name: DB_PASSWORD\n  value: {SECRET}"
    )
    answers = {"What is the database password?": SECRET, "Where do tokens go?": "Keychain"}
    session.call("AskUserQuestion").result(toolUseResult={"answers": answers}).save()
    sync()
    assert SECRET.lower().encode() not in stored_bytes().lower()
    assert texts("keychain") == ["Where do tokens go?\n→ Keychain"]


@pytest.mark.parametrize("pattern", ["Acme", "Clients/*", "clients\\acme", "d:/CLIENTS"])
def test_exclusions_hold_for_windows_paths(pattern):
    configure(f"[sync]\nexclude = ['{pattern}']")
    Transcript("s1", "D:\\Clients\\Acme").prompt("zebra").save()
    assert sync()["files"] == 1
    assert b"zebra" not in stored_bytes()


def test_an_excluded_project_does_not_get_in_by_a_side_door():
    configure("[sync]\nexclude = ['/srv/secret']")
    Transcript("s1", "/srv/secret").prompt("hello").save()
    agent = Transcript("s1", "/srv/secret", name="s1/subagents/agent-x.jsonl", isSidechain=True)
    agent.fields["cwd"] = "/tmp/work"
    agent.reply("zebra").save()
    visitor = Transcript("s2").edit("/srv/secret/a.py", new="zebra")
    visitor.fields["cwd"] = "/srv/secret"
    visitor.call("Bash", command="cd ../shop; echo zebra").result("zebra", cwd="/srv/shop").save()
    sync()
    ask("zebra", cwd="/srv/secret", environment={"CMS_BUDGET_MS": "0"})
    assert b"zebra" not in stored_bytes()


def test_an_excluded_worktree_stays_out_after_it_is_removed(home):
    shop = repository(home / "shop")
    git(shop, "worktree", "add", home / "elsewhere")
    configure("[sync]\nexclude = ['~/shop']")
    Transcript("s1", home / "elsewhere").prompt("zebra").save()
    sync()
    git(shop, "worktree", "remove", home / "elsewhere")
    sync(force=True)
    assert b"zebra" not in stored_bytes()


def test_the_words_of_cmss_own_refusals_are_not_kept():
    refusal = 'PreToolUse:Bash hook error: cms guard: this call could change a.py: "Auditors"'
    session = Transcript().call("Bash", command="rm a.py").result(refusal, error=True)
    session.run("grep -r guard: .", "notes.md: cms guard: Zeppelins", exit=2).save()
    sync()
    assert history()[1]["outcome"] == "not_run"
    assert b"auditors" not in stored_bytes().lower() and b"Zeppelins" in stored_bytes()


@pytest.mark.parametrize("prefix", ["mcp__cms__", "mcp__plugin_cms_cms__", "mcp_cms_"])
def test_what_is_told_to_cmss_tools_and_what_they_answer_is_not_kept(prefix):
    session = Transcript().call(f"{prefix}log_work_session", summary="Auditors")
    session.result("Auditors", error=True).call("mcp__cms__get_page", query="Zeppelins").save()
    sync()
    assert b"auditors" not in stored_bytes().lower() and b"Zeppelins" in stored_bytes()
