"""The Python API, and the examples as the programs that they are."""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta
from typing import get_args

import pytest

from cms import api
from cms.api import Client, CmsError, UsageError
from cms.memory.records import KINDS
from cms.search.engine import KINDS_OF_TYPE
from cms.service.scope import acting_client
from cms.service.syncing import sync
from tests.support import ROOT, Transcript, cms, cms_json, commit, repository, stored_bytes


@pytest.fixture
def shop(tmp_path):
    return commit(repository(tmp_path / "shop"), files={"cart.py": "x = 1", "src/app.py": "y = 2"})


def texts(found):
    return [each.text for each in found]


def python(*arguments, typed="", **environment):
    command = [sys.executable, *map(str, arguments)]
    environment = os.environ | environment
    done = subprocess.run(command, input=typed, capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_types_name_what_the_service_takes():
    assert get_args(api.Kind) == KINDS
    assert {*get_args(api.HitType), "all"} == set(KINDS_OF_TYPE)


def test_a_memory_reaches_every_way_of_recalling_and_the_command_line(shop):
    client = Client(shop, agent="builder")
    stored = client.remember("Totals are rounded last", on="cart.py", tags="Money")
    assert (stored.kind, stored.stated_by, stored.author) == ("note", "agent", "builder")
    assert (stored.tags, stored.path) == (("money",), "cart.py") and stored.time.tzinfo
    assert client.remember("totals are rounded last.", on="cart.py").id == stored.id
    assert [each.id for each in client.memories("rounded", tags=["money"])] == [stored.id]
    assert [hit.id for hit in client.search("rounded")] == [stored.id]
    assert client.context("why are totals rounded last?").ids == (stored.id,)
    assert client.context("what is for lunch").reason
    assert cms_json("memories", "-p", shop)[0]["id"] == stored.id
    assert acting_client() == ""


def test_search_covers_the_history_of_this_project_alone(shop):
    Transcript("here", shop).run("make deploy", "no such target", exit=2).save()
    Transcript("there").run("make deploy-all").save()
    sync()
    (hit,) = Client(shop).search("deploy", type="command")
    assert (hit.text, hit.outcome, hit.session) == ("make deploy", "failed", "here")


def test_claims_are_checked_and_secrets_removed(shop):
    client, token = Client(shop), "ghp_" + "a1B2c3D4e5F6" * 3
    verdicts = [each.verdict for each in client.fact_check("See `cart.py` and `src/gone.py`.")]
    assert verdicts == ["verified", "refuted"]
    stale = client.remember("Taxes are computed in `src/gone.py`")
    assert stale.status == "stale" and stale.claims[0].verdict == "refuted"
    assert client.memories() == client.search("taxes", type="memory") == []
    assert "secret" in client.remember(f"The token is {token}").warnings[0]
    assert token.encode() not in stored_bytes()


def test_a_persons_word_wins(shop, monkeypatch):
    agent, person = Client(shop), Client(shop, agent=None)
    assert agent.remember("Use tabs", kind="preference").status == "candidate"
    theirs = person.remember("Deploy on Zanzibardays")
    assert agent.remember("Deploy daily", replaces=theirs.id).status == "candidate"
    with pytest.raises(CmsError, match="person"):
        agent.forget(theirs.id)
    own = agent.remember("The cache is cold on Mondays")
    cms("snapshot")
    assert "memory-snapshot" in agent.forget(own.id)[0]
    assert person.forget(theirs.id) == []
    assert b"zanzibardays" not in stored_bytes().lower()
    monkeypatch.setenv("CLAUDECODE", "1")
    assert person.remember("Lunch is at noon").stated_by == "agent"


def test_a_private_memory_is_its_roles_alone(shop):
    planner, reviewer = Client(shop, role=" Planner"), Client(shop, role="reviewer")
    shared = reviewer.remember("Refunds go through the long and winding payment queue")
    own = [planner.remember(f"Refunds slip {n} days", private=True) for n in range(6)]
    for other in (reviewer, Client(shop)):
        assert texts(other.memories("refunds", limit=1)) == [shared.text]
        assert texts(other.memories(limit=1)) == [shared.text]
        assert texts(other.search("refunds slip", limit=1)) == [shared.text]
        assert "slip" not in other.context().text + other.context("do refunds slip days?").text
        with pytest.raises(CmsError, match="another role"):
            other.forget(own[0].id)
        with pytest.raises(CmsError, match="another role"):
            other.remember("Refunds are on time", replaces=own[0].id)
    assert len(planner.memories()) == 7 and "slip" in planner.context().text
    assert planner.remember("Refunds are on time", replaces=own[0].id).role == "planner"
    with pytest.raises(UsageError, match="is shared"):
        planner.remember("Refunds skip the queue", private=True, replaces=shared.id)


def test_a_task_outlives_its_client(shop):
    Client(shop).start_task("Rework the login", next=["draw the form"])
    Client(shop).checkpoint("draw the form", next=["wire it"])
    client = Client(shop)
    client.start_task("Look at the flaky job")
    assert [task.state for task in client.tasks()] == ["current", "parked"]
    assert client.finish_task().state == "done"
    (task,) = client.tasks()
    assert (task.state, task.steps, task.next) == ("current", ("draw the form",), ("wire it",))
    assert client.log("Built the form", decisions="Sessions live in Redis").kind == "work_session"
    assert texts(client.memories(kind="decision")) == ["Sessions live in Redis"]


def test_threads_keep_their_own_authors(shop):
    clients = [Client(shop, agent=f"agent {n}") for n in range(4)]
    with ThreadPoolExecutor(4) as pool:
        stored = pool.map(lambda n: clients[n].remember(f"Shard {n} is full"), range(4))
    assert [each.author for each in stored] == [f"agent {n}" for n in range(4)]
    assert len(Client(shop).memories()) == 4


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda shop: Client(shop / "typo"), "neither a folder"),
        (lambda shop: Client(shop, agent=" "), "agent is empty"),
        (lambda shop: Client(shop).remember(""), "text is empty"),
        (lambda shop: Client(shop).remember("x", kind="gossip"), "kind is one of"),
        (lambda shop: Client(shop).remember("x", private=True), "belongs to a role"),
        (lambda shop: Client(shop, role="a").remember("x", kind="task", private=True), "one stack"),
        (lambda shop: Client(shop).memories(limit=-1), "0 or more"),
        (lambda shop: Client(shop).search("x", since="soon"), "not a time"),
        (lambda shop: Client(shop).checkpoint("x"), "No task"),
    ],
)
def test_a_wrong_request_names_its_cause(shop, call, cause):
    with pytest.raises(CmsError, match=cause):
        call(shop)


def test_the_chat_loop_recalls_in_a_later_run(tmp_path):
    chat = (ROOT / "examples/chat_loop.py", "--keep", tmp_path / "kept")
    python(*chat, typed="remember Staging is behind the VPN\nremember Lunch is at noon\n")
    answers = python(*chat, typed="how do I reach staging?\nweather\nremember\n").splitlines()
    assert answers[0] == "From memory: Staging is behind the VPN"
    assert "know nothing" in answers[1] and "empty" in answers[2]


def test_the_autonomous_agent_goes_on_from_its_checkpoint(tmp_path):
    agent = (ROOT / "examples/autonomous_agent.py", "--keep", tmp_path / "kept")
    assert "last step: write the module" in python(*agent, "--steps", 1)
    second = python(*agent)
    assert "1 done, 2 to go" in second and "write the module" not in second
    assert "'try it on a string' failed: TypeError" in second


def test_two_roles_share_some_memories_and_leave_the_users_store_alone(home):
    printed = python(ROOT / "examples/two_roles.py", CMS_HOME=str(home / "store"))
    planner, reviewer = printed.split("The reviewer recalls")
    assert "payment queue" in planner and "payment queue" in reviewer
    assert "slip" in planner and "slip" not in reviewer
    assert "rounded" in reviewer and "rounded" not in planner
    assert list(home.iterdir()) == []


def test_the_docs_name_every_method_and_their_example_runs(shop, monkeypatch):
    page = (ROOT / "docs/reference/python.md").read_text("utf-8")
    assert all(f"`{name}(" in page for name in vars(Client) if not name.startswith("_"))
    monkeypatch.chdir(shop)
    assert "VPN" in python("-c", re.search(r"```python\n(.*?)```", page, re.S)[1])


def test_a_path_and_a_time_may_be_objects(shop):
    memory, tomorrow = Client(shop), datetime.now(UTC) + timedelta(days=1)
    stated = memory.remember("Rounded last", on=shop / "cart.py", expires=tomorrow)
    assert [hit.id for hit in memory.search("rounded", since=date(2020, 1, 1))] == [stated.id]
    assert memory.search("rounded", since=tomorrow) == []
