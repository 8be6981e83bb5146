"""What the code routes serve, and above all what they do not."""

import json
import os
from pathlib import Path

import pytest

from cms.code.guard import places
from cms.code.parsing.colours import coloured
from cms.errors import UsageError
from cms.service.admission.files import inside
from cms.service.code_view import dependencies, folders, sources
from tests.support import Transcript, cms, cms_json, commit, configure, repository, write

HIDDEN = "def hidden_words(): pass\n"
KEY_LINE = "MIIEowIBAAKCAQEA7bq98Zx1" * 2 + "\n"
KEY = f"-----BEGIN RSA PRIVATE KEY-----\n{KEY_LINE * 3}-----END RSA PRIVATE KEY-----"


def lines_of(source):
    return ["".join(text for _, text in line) for line in source["lines"]]


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links and a FIFO")
def test_nothing_outside_the_project_is_served(serve, tmp_path):
    outside = write(tmp_path / "shop-outside", {"keys.py": HIDDEN})
    stranger = commit(repository(tmp_path / "stranger"), files={"keys.py": HIDDEN})
    private = commit(repository(tmp_path / "private"), files={"keys.py": HIDDEN})
    barred = dict.fromkeys(("vault/keys.py", "clients/keys.py", "build/keys.py", "own.py"), HIDDEN)
    files = {"cart.py": "total = 1\n", ".gitignore": "build/\n", ".git/info/exclude": "own.py\n"}
    shop = commit(repository(tmp_path / "shop"), files=files | barred)
    write(repository(shop / "nested"), {"keys.py": HIDDEN})
    links = {
        "out.py": outside / "keys.py",
        "beyond": "../shop-outside",
        "device": os.devnull,
        "to-git": ".git/config",
        "to-vault.py": "vault/keys.py",
        "safe": "vault",
        "to-clients.py": "clients/keys.py",
        "to-build.py": "build/keys.py",
        "to-cart.py": "cart.py",
        "loop": "loop",
    }
    for name, target in links.items():
        (shop / name).symlink_to(target)
    os.mkfifo(shop / "pipe")
    os.link(shop / "vault/keys.py", shop / "twin.py")
    cms("guard", "exclude", "vault", "vault/keys.py", "-r", "Live keys.", cwd=shop)
    home = write(Path.home(), {"diary.py": HIDDEN})
    for number, folder in enumerate((private, home, home.parent)):
        Transcript(f"s{number}", folder).prompt("Look around").run("ls").save()
    cms("sync")
    configure("[sync]\nexclude = ['clients', 'private']\n")
    server = serve(shop)

    causes = {
        "outside": "out.py beyond/keys.py beyond/absent.py device",
        "internal": ".git/config .GIT/config to-git nested/.git/config",
        "excluded": "vault/keys.py to-vault.py safe/keys.py twin.py",
        "private": "clients/keys.py to-clients.py",
        "ignored": "build/keys.py to-build.py own.py nested/keys.py",
        "special": "pipe",
        "missing": "cart.py::$DATA ~/diary.py *.py " + "x" * 4000,
    }
    for cause, paths in causes.items():
        for path in paths.split():
            source = server.get("/code/source", path=path)
            assert (source["lines"], source["withheld"]["cause"]) == (None, cause), path
            assert "hidden_words" not in json.dumps(server.get("/code/inspect", path=path)), path
            assert (
                server.post("/code/attach", what=path, path="cart.py", code=409)["field"] == "what"
            )
    assert server.get("/code/source", path="loop")["lines"] is None
    assert server.get("/code/tree", path="beyond")["items"] == []
    assert lines_of(server.get("/code/source", path="./to-cart.py")) == ["total = 1"]

    leaving = ("../shop-outside/keys.py", "build/../cart.py", "..\\keys.py", "C:/keys.py")
    for path in (*leaving, str(outside / "keys.py"), str(shop / "cart.py"), "\\\\host\\keys.py"):
        for route in ("source", "inspect", "tree", "activity", "dependencies"):
            assert server.get(f"/code/{route}", path=path, code=422)["field"] == "path"
        server.post("/code/attach", what=path, path="cart.py", code=422)
        server.post("/code/rules/protect", path=path, reason="Keep it.", code=422)
    server.post("/code/rules/protect", path="beyond/keys.py", reason="Keep it.", code=404)
    server.post("/code/rules/protect", path="vault", reason="Weaker.", code=409)
    assert [rule["kind"] for rule in cms_json("guard", "list", cwd=shop)] == ["exclude"] * 2

    for project in (stranger, "/"):
        for route in ("source", "tree"):
            refusal = server.get(f"/code/{route}", project=project, path="keys.py", code=404)
            assert refusal["field"] == "project"
    for project in (home, "~", home.parent, outside):  # the last is part of the one before
        source = server.get("/code/source", project=project, path="diary.py")
        assert (source["lines"], source["withheld"]["cause"]) == (None, "home")
    refusal = server.get("/code/source", project=private, path="keys.py", code=409)
    assert "is excluded" in refusal["detail"]

    write(home, {".claude-memory-system/guard.json": "{"})
    assert server.get("/code/source", path="cart.py")["withheld"]["cause"] == "unguarded"


@pytest.mark.parametrize("path", ["cart.py:stream", "cart.py::$DATA", "D:cart.py", "src\\cart.py"])
def test_windows_has_more_ways_out(monkeypatch, path):
    assert inside(path) == path or os.name == "nt"
    monkeypatch.setattr(places, "WINDOWS", True)
    with pytest.raises(UsageError, match="does not lead down"):
        inside(path)


def test_a_plain_folder_goes_by_its_gitignore(tmp_path):
    files = {"plan.txt": "Ship it\n", ".gitignore": ".env\n", ".env": "a\n", "lib/.git/x": ""}
    folder = write(tmp_path / "plain", files | {"lib/theirs.txt": "b\n"})
    Transcript("planning", folder).prompt("Read the plan").run("ls").save()
    cms("sync")
    found = {path: sources.source(path, project=str(folder)) for path in (*files, "lib/theirs.txt")}
    assert [path for path, each in found.items() if each["lines"]] == ["plan.txt", ".gitignore"]


def test_text_reads_as_it_was_saved_and_keeps_no_secret(tmp_path, monkeypatch):
    text = 'name = "Zoë 😀"\n\n# ünïcode\x0c\nlast = 4\n'
    saved = {
        "clean.py": text,
        "bom.py": text.replace("\n", "\r\n").encode("utf-8-sig"),
        "wide.py": text.replace("\n", "\r\n").encode("utf-16"),
        "mac.py": text.replace("\n", "\r"),
    }
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    others = {
        "keys.py": f'key = """{KEY}"""\ntoken = "{token}"\nafter = 7\n',
        "edge.txt": " " * (sources.MAX_LINE_CHARS - 15) + token + " x" * 50,
        "logo.png": b"\x89PNG\0\0",
        "dump.txt": "x" * (sources.MAX_BYTES + 1),
        "tall.txt": "\n" * (sources.MAX_LINES + 1),
        "empty.py": "",
    }
    monkeypatch.chdir(commit(repository(tmp_path / "shop"), files=saved | others))
    for path in saved:
        source = sources.source(path)
        assert lines_of(source) == text.split("\n")[:-1], path
        assert source["lines"][3] == [("", "last = "), ("constant", "4")]
    source = sources.source("keys.py")
    shown = lines_of(source)
    assert source["redacted"] and shown[5:] == ['token = "[REDACTED]"', "after = 7"]
    assert "MIIE" not in "".join(shown)
    (cut,) = lines_of(sources.source("edge.txt"))
    assert "ghp_" not in cut and cut.endswith("…")
    causes = [sources.source(path)["withheld"]["cause"] for path in list(others)[2:5]]
    assert causes == ["binary", "huge", "huge"]
    assert sources.source("empty.py")["lines"] == []


@pytest.mark.parametrize("name", ["a.py", "a.ts", "a.go", "a.rs", "a.c", "a.rb", "a.sh", "a.yml"])
def test_colours_never_change_the_text(name):
    lines = ["#include <é.h>", 'if (x) { f("a\\n", 1) } // 語', "", "/* open", '"""', "# end"]
    pieces = coloured(name, lines)
    assert ["".join(text for _, text in line) for line in pieces] == lines
    assert any(kind for line in pieces for kind, _ in line)


def test_a_folder_is_paged_with_its_deleted_files(tmp_path, monkeypatch):
    files = {f"data/{n:03}.txt": f"row {n}" for n in range(30)}
    shop = commit(repository(tmp_path / "shop"), files=files | {"old/a.py": "a", "run": "b"})
    commit(shop, files={"old/a.py": None, "data/001.txt": None, "run": None})
    monkeypatch.chdir(commit(shop, files={"run/new.sh": "c"}))
    top = [(each["path"], each["type"], each["deleted"]) for each in folders.entries()["items"]]
    assert top == [("data", "folder", False), ("old", "folder", True), ("run", "folder", False)]
    page = folders.entries("data", offset=1, limit=2)
    assert [(each["path"], each["deleted"]) for each in page["items"]] == [
        ("data/001.txt", True),
        ("data/002.txt", False),
    ]
    assert (page["next_offset"], page["total"]) == (3, 30)
    assert folders.entries(words="DATA 029")["total"] == 1


def test_a_commit_of_the_last_day_marks_its_files(tmp_path, monkeypatch):
    with monkeypatch.context() as long_ago:
        long_ago.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
        files = dict.fromkeys(("docs/é.md", "docs/old.md", "old.py"), "1")
        shop = commit(repository(tmp_path / "shop"), files=files)
    monkeypatch.chdir(commit(shop, files={"docs/é.md": "2"}))
    for folder, marked in ((".", ["docs"]), ("docs", ["docs/é.md"])):
        found = folders.entries(folder)["items"]
        assert [each["path"] for each in found if each["changed"]] == marked


def test_a_moved_file_leads_to_its_new_place(tmp_path, monkeypatch):
    monkeypatch.chdir(shop := commit(repository(tmp_path / "shop"), files={"a.py": "rate = 1\n"}))
    commit(shop, "Name it", {"a.py": None, "tax.py": "rate = 1\n"})
    assert [each["path"] for each in folders.entries()["items"]] == ["tax.py"]
    assert sources.source("a.py")["withheld"]["moved_to"] == "tax.py"


def test_dependencies_follow_edits_and_exclusions(tmp_path, monkeypatch):
    files = {"web/app.py": "from core import money\n", "core/money.py": "", "core/__init__.py": ""}
    monkeypatch.chdir(shop := commit(repository(tmp_path / "shop"), files=files))

    def links():
        found = dependencies.dependencies()["links"]
        return [(each["from"], each["to"], each["in_cycle"]) for each in found]

    assert links() == [("web", "core", False)]
    write(shop, {"core/money.py": "import web.app\n"})
    assert links() == [("core", "web", True), ("web", "core", True)]
    cms("guard", "exclude", "core/money.py", "-r", "Not for reading.")
    assert links() == [("web", "core", False)]


def test_only_a_person_decides_and_on_the_very_lease(serve, tmp_path):
    shop = commit(repository(tmp_path / "shop"), files={"pay.py": "a", "cart.py": "b"})
    other = commit(repository(tmp_path / "other"), files={"app.py": "c"})
    rule = cms_json("guard", "protect", ".", "-r", "Frozen for the audit.", cwd=shop)
    cms("change", "edit", "app.py", "-r", "Tidy the app", cwd=other)
    meant = cms_json("change", "edit", "pay.py", "-r", "Round the VAT", cwd=shop)
    namesake = cms_json("change", "create", meant["id"], "-r", "Named like an id", cwd=shop)

    agents = serve(shop, CLAUDECODE="1")
    for route in ("/leases/approve", "/leases/decline"):
        agents.post(route, id=meant["id"], code=403)
    agents.post("/code/rules/remove", id=rule["id"], code=403)

    server = serve(shop)
    listed = server.get("/leases")["items"]
    assert [each["status"] for each in listed] == ["pending", "pending", "open"]
    assert listed[0]["rules"][0]["reason"] == "Frozen for the audit."
    assert [each["path"] for each in server.get("/leases", project=other)["items"]] == ["app.py"]
    server.post("/leases/approve", id=meant["id"])
    states = {each["id"]: each["status"] for each in cms_json("change", "list", cwd=shop)}
    assert states == {meant["id"]: "approved", namesake["id"]: "pending"}
    server.post("/leases/approve", id="00000000", code=404)
