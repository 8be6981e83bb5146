"""What the views of `cms query` hold, and that their reference says so."""

import json
import re
import shlex

import pytest

from cms.errors import CmsError, UsageError
from cms.memory.graph.nodes import ITEMS
from cms.service import listing, overview
from cms.service.graph.exporting import graph
from cms.service.memory import stacking
from cms.service.memory.remembering import remember
from cms.service.memory.worklog import log_work
from cms.service.querying.asking import query, views
from cms.service.syncing import sync
from cms.store import database
from cms.store.packing import PACKED_FROM_CHARS
from tests.code.conftest import shop as shop
from tests.support import (
    ROOT,
    SHOP,
    Transcript,
    ask,
    cms,
    commit,
    configure,
    git,
    proven,
    stored_bytes,
    write,
)

PAGE = ROOT / "docs" / "reference" / "sql.md"
LONG = ("The cart keeps its prices in cents.\n" * 20)[:PACKED_FROM_CHARS]  # packed, and still whole


def answer(sql, **options):
    return [tuple(row.values()) for row in query(sql, **options).rows]


def reference():
    """The end of docs/reference/sql.md."""
    return "\n".join(
        f"### `{view['name']}`\n\n{view['meaning']}\n\n| Column | |\n|---|---|\n"
        + "".join(f"| `{column['name']}` | {column['meaning']} |\n" for column in view["columns"])
        for view in views()
    )


@pytest.fixture
def history(shop):
    """Two projects, one of them the current folder, with a row for every view."""
    proven("make test", "Run the cart tests", cwd=shop, output="3 passed in 0.1s")
    one = Transcript("one", shop, day=7).prompt(LONG).run("make lint", LONG, exit=1)
    one.run("make lint").read(f"{shop}/shop/cart.py").edit(f"{shop}/shop/cart.py")
    one.call("Edit", file_path=f"{shop}/Makefile").result("No such string", error=True)
    one.prompt("[Request interrupted by user]").save()
    below = Transcript("below", shop / "shop", day=8)
    below.edit(f"{shop}/shop/cart.py").edit(f"{shop}/shop/prices.py").save()
    Transcript("elsewhere").run("make lint", "E501", exit=1).edit(f"{SHOP}/a.py").save()
    sync()
    remember("Prices in `shop/prices.py` are in cents", kind="decision", tags=["money"])
    remember("Answer in English", scope="user")
    stacking.start("Add coupons", phases=["Model", "Page"])
    log_work("Added the model", files=["shop/cart.py"], next=["Draw the page"])
    write(shop, {"RUNBOOK.md": "# Runbook\n\n## Restart\n\nRestart the worker first.\n"})
    cms("learn", "RUNBOOK.md")
    git(shop, "mv", "shop/cli.py", "shop/main.py")
    commit(shop, "Rename the entry point")
    assert "make test" in ask("run the cart tests", cwd=shop)
    sync()
    return shop


def test_the_page_lists_the_views_as_the_command_does():
    assert PAGE.read_text("utf-8").partition("## The views\n\n")[2] == reference()
    printed = cms("query").stdout
    assert all(column["meaning"] in printed for view in views() for column in view["columns"])


def test_every_column_is_documented_and_every_view_hides_the_storage(history):
    made = answer("SELECT name FROM sqlite_temp_master WHERE type = 'view'")
    assert [name for (name,) in made] == [view["name"] for view in views()]
    for view in views():
        found = query(f"SELECT * FROM {view['name']}")
        assert found.columns == [column["name"] for column in view["columns"]]
        assert found.rows and not found.internal, view["name"]
        for row in found.rows:
            assert "" not in row.values()
            assert row.get("project") in (str(history), None)
            assert not row.get("time") or re.fullmatch(r"2[\d-]{9}T[\d:]{8}\.\d{3}Z", row["time"])


def test_every_example_on_the_page_gives_rows(history):
    page = PAGE.read_text("utf-8")
    examples = re.search(r"```sql\n(.*?)```", page, re.S)[1].split("\n\n")
    examples += [shlex.split(line)[2] for line in re.findall(r'^cms query ".*', page, re.M)]
    assert len(examples) > 6
    for example in examples:
        assert answer(example), example


def test_the_ledger_reads_as_it_happened(history):
    failed = "SELECT session, time, exit_code, output FROM runs WHERE outcome = 'failed'"
    assert answer(failed) == [("one", "2026-03-09T09:00:02.000Z", 1, LONG)]
    assert answer("SELECT text FROM observations WHERE kind = 'prompt'") == [(LONG,)]
    assert answer("SELECT session, kind FROM events") == [("one", "interruption")]
    used = "SELECT command, runs, passes, failures, sessions FROM commands ORDER BY 1"
    assert answer(used) == [("make lint", 2, 1, 1, 1), ("make test", 2, 2, 0, 2)]
    # One path from every subfolder, and nothing for the edit that failed.
    files = "SELECT path, edits, reads, sessions FROM files ORDER BY 1"
    assert answer(files) == [("shop/cart.py", 2, 1, 2), ("shop/prices.py", 1, 0, 1)]
    weeks = "SELECT date(started, 'weekday 0', '-6 days'), count(*) FROM sessions GROUP BY 1"
    assert answer(weeks) == [("2026-03-02", 2), ("2026-03-09", 2)]
    moved = "SELECT former, path FROM file_history WHERE event = 'moved'"
    assert answer(moved) == [("shop/cli.py", "shop/main.py")]


def test_beliefs_and_documents_join_by_their_ids(history):
    votes = """SELECT i.status, count(*) FROM instincts i JOIN evidence e ON e.instinct = i.id
               JOIN runs r ON r.id = e.source AND r.session = e.session
               WHERE r.command = 'make test' GROUP BY i.id"""
    assert answer(votes) == [("active", 2)]
    told = "SELECT session, event FROM injections JOIN instincts ON id = item"
    assert answer(told) == [("now", "UserPromptSubmit")]
    ((state, phases, next),) = answer("SELECT state, phases, next FROM tasks")
    assert (state, json.loads(next)) == ("current", ["Draw the page"])
    assert json.loads(phases)[0] == {"title": "Model", "done": False}
    assert answer("SELECT task, files FROM work_logs") == [("Add coupons", '["shop/cart.py"]')]
    cited = """SELECT d.path, page FROM chunks c JOIN documents d ON d.id = c.document
               WHERE heading LIKE '%Restart' AND text LIKE '%worker%'"""
    assert answer(cited) == [("RUNBOOK.md", None)]


def test_the_links_are_the_graphs_and_cost_no_write(history):
    before = stored_bytes()
    links = query("SELECT * FROM Links").rows
    assert stored_bytes() == before

    def id(link, end):
        is_item = link[f"{end}_type"] in ITEMS
        return link[end] if is_item else f"{link[f'{end}_type']}:{link[end]}"

    edges = {(edge["source"], edge["relation"], edge["target"]) for edge in graph()["edges"]}
    assert {(id(link, "source"), link["relation"], id(link, "target")) for link in links} == edges
    assert ("file:shop/cart.py", "depends_on", "file:shop/prices.py") in edges
    configure(f"[sync]\nexclude = [{json.dumps(SHOP)}]")
    assert answer("SELECT DISTINCT project FROM links", everywhere=True) == [(str(history),)]


def test_counts_and_rows_agree_with_the_other_commands(sample_history):
    sync()
    names = ("sessions", "commands", "runs", "observations", "instincts")
    counts = query("SELECT " + ", ".join(f"(SELECT count(*) FROM {n}) AS {n}" for n in names))
    assert counts.rows == [{name: overview.status()[name] for name in names}]
    assert all(counts.rows[0].values()) and not counts.internal
    runs = query("SELECT id, command, outcome, session, project, time FROM runs")
    listed = [{name: run[name] for name in runs.columns} for run in listing.history(limit=1000)]
    assert sorted(runs.rows, key=repr) == sorted(listed, key=repr)


def test_the_scope_is_the_folders_project_and_elsewhere_the_whole_store(history, home, monkeypatch):
    def seen(**options):
        found = query("SELECT failures FROM commands WHERE command = 'make lint'", **options)
        return found.project, [row["failures"] for row in found.rows]

    monkeypatch.chdir(history / "shop")
    assert seen() == (str(history), [1])
    assert seen(everywhere=True) == (None, [2])
    assert seen(project=SHOP) == (SHOP, [1])
    assert answer("SELECT text, project FROM memories", project=SHOP) == [
        ("Answer in English", None)
    ]
    for view in (view["name"] for view in views()):
        assert str(history) not in repr(answer(f"SELECT * FROM {view}", project=SHOP))
    monkeypatch.chdir(home)
    assert seen() == (None, [2])
    (unknown := home / "unknown").mkdir()
    assert seen(project=str(unknown)) == (str(unknown), [])
    with pytest.raises(CmsError, match="neither a folder nor a project"):
        seen(project="shpo")
    with pytest.raises(UsageError, match="not both"):
        seen(project=SHOP, everywhere=True)


def test_an_expired_memory_is_retired_before_any_upkeep(shop):
    remember("The freeze lasts until Friday", expires="1d")
    assert answer("SELECT status, expires > time FROM memories") == [("active", 1)]
    with database.opened() as db:
        db.execute("UPDATE memories SET expires_at = 1")
    assert answer("SELECT status, reason FROM memories") == [("retired", "it has expired")]
