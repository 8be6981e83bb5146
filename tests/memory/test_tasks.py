import pytest

from cms.errors import CmsError
from cms.memory.outlines import read_plan
from cms.service.memory import stacking
from cms.service.memory.browsing import memories
from cms.service.memory.remembering import remember
from cms.service.memory.worklog import log_work
from cms.service.previewing import context
from cms.service.searching import search
from cms.service.syncing import sync
from cms.text.returning import returns_to
from tests.support import Transcript, ask, cms, cms_json, hook, repository, sessions, write

pytestmark = pytest.mark.usefixtures("shop")

PLAN = """# Plan: Add coupons

## Context
1. People ask for them.

## Changes
### 1. Store the codes
```python
# 2. not a phase
```
### 2. **Redeem** at checkout

## Verification
- `make test` passes
- A used code is refused

## Next steps
- Tell support
"""


def stack(**options):
    return [(each["title"], each["state"]) for each in stacking.listed(**options)]


def test_a_side_idea_parks_the_task_and_finishing_it_returns():
    cms("task", "start", "Rework", "the", "login")
    side = cms_json("task", "start", "Look at the flaky job")
    assert side["parked"]["title"] == "Rework the login"
    remember("Write the changelog", kind="task")
    assert [(each["title"], each["state"]) for each in cms_json("task")] == [
        ("Look at the flaky job", "current"),
        ("Rework the login", "parked"),
        ("Write the changelog", "open"),
    ]
    assert cms_json("task", "done")["resumed"]["title"] == "Rework the login"
    assert stack(with_done=True) == [
        ("Rework the login", "current"),
        ("Write the changelog", "open"),
        ("Look at the flaky job", "done"),
    ]
    assert stacking.resume(side["id"][:8])["status"] == "active"


def test_what_was_parked_on_purpose_stays_parked():
    stacking.start("Rework the login")
    stacking.park(next=["ask design"])
    stacking.start("Bump the version")
    assert stacking.done()["resumed"] is None
    with pytest.raises(CmsError, match="No task is current or blocked"):
        stacking.step("something")
    assert stacking.start("rework the login")["next"] == ["ask design"]
    assert stack() == [("Rework the login", "current")]


def test_blocking_and_finding_a_task_by_its_words():
    for title in ("Rework the login", "Rework the cart"):
        stacking.start(title)
    assert cms_json("task", "block", "no", "test", "account")["blocker"] == "no test account"
    assert "blocked by: no test account" in context()["text"]
    for words, cause in (("rework", "2 tasks fit"), ("billing", "No task fits")):
        with pytest.raises(CmsError, match=cause):
            stacking.resume(words)
    resumed = stacking.resume("cart")
    assert (resumed["state"], resumed["blocker"]) == ("current", "")


def test_steps_work_through_a_plan(shop):
    write(shop, {"plan.md": PLAN.replace("\n", "\r\n").encode("utf-8-sig")})
    cms("task", "start", "--plan", "plan.md", "--next", "pick a format")
    cms("task", "step", "Pick a format.", "--phase-done", "--next", "wire the form")
    assert (
        'Current task: "Add coupons"; phase 2 of 2: Redeem at checkout; last step: Pick a format; '
        "next: wire the form; done when: `make test` passes / A used code is refused"
    ) in hook("SessionStart", source="compact", cwd=shop)
    task = stacking.step("redeem at checkout")
    assert [phase["done"] for phase in task["phases"]] == [True, True]
    assert stacking.step("wire the form")["next"] == []
    assert [hit["id"] for hit in search("used code").hits] == [task["id"]]


def test_a_cue_brings_the_previous_topic_back_even_after_the_briefing(shop):
    stacking.start("Fix the tax rounding")
    stacking.start("Rework the login", next=["wire the form"])
    stacking.start("Look at the flaky job")
    assert "Rework the login" in hook("SessionStart", cwd=shop)
    answer = ask("OK, back to the previous topic.", cwd=shop)
    assert "next: wire the form" in answer
    assert "flaky" not in answer
    assert "tax rounding" in ask("let's get back to the rounding", cwd=shop)
    assert ask("go back to the blue header", cwd=shop, session_id="other") == ""
    stacking.block("no runner")
    assert "Rework the login" in context("where were we?")["text"]
    stacking.done()
    assert 'Current task: "Rework the login"' in context("back to the previous topic")["text"]


@pytest.mark.parametrize(
    ("prompt", "subject"),
    [
        ("Back to the previous topic", ""),
        ("thanks. now let's go back to what we were doing", ""),
        ("resume the parked task", ""),
        ("pick up where we left off", ""),
        ("can we return to the login work?", "login"),
        ("roll back to the previous version", None),
        ("it should fall back to the main thread", None),
        ("change it back to the original", None),
        ("the previous topic sentence is too long", None),
    ],
)
def test_cues(prompt, subject):
    assert returns_to(prompt) == subject


@pytest.mark.parametrize(
    ("text", "title", "phases"),
    [
        (PLAN, "Add coupons", ["Store the codes", "Redeem at checkout"]),
        (
            "Speed up search\n\n1. Profile\n2. Add an index\n",
            "Speed up search",
            ["Profile", "Add an index"],
        ),
        (
            "# Plan\n## Goal\nDrop IE\n## Steps\n- [x] Count users\n- [ ] Delete\n",
            "Drop IE",
            ["Count users", "Delete"],
        ),
        (
            "## Move\n### Phase 1: Copy\n#### 1. Rows\n### Phase 2 - Switch\n",
            "Move",
            ["Copy", "Switch"],
        ),
        ("", "", []),
    ],
)
def test_plans_are_read_as_people_write_them(text, title, phases):
    found, task = read_plan(text)
    assert (found, [phase.title for phase in task.phases]) == (title, phases)


def planned(shop, name="planning", approved=True, plan=PLAN):
    session = Transcript(name, shop).prompt("add coupons").call("ExitPlanMode", plan=plan)
    if approved:
        return session.result("User has approved your plan. You can now start coding.").save()
    return session.result("The user doesn't want to proceed with this tool use.", error=True).save()


def test_only_an_approved_plan_is_picked_up_and_only_once(shop):
    planned(shop, "refused", approved=False, plan="# Rewrite it all")
    planned(shop)
    Transcript("next", shop).prompt(f"Implement the following plan:\n\n{PLAN}").save()
    sync()
    sync(force=True)
    task, earlier = stacking.listed(with_done=True)
    assert earlier["reason"] == "it was approved again"
    assert (task["title"], task["state"], len(task["checks"])) == ("Add coupons", "open", 2)
    assert 'Plan: "Add coupons" (approved by the user' in context()["text"]


def test_a_plan_leaves_the_stack_when_its_work_is_committed(shop):
    session = (
        planned(shop).run("git commit -m 'Earlier work'", "[main 1a2b3c4] Earlier work").save()
    )
    sync()
    assert stack() == [("Add coupons", "open")]
    session.edit(f"{shop}/shop/cart.py").run("git commit -am Coupons", "[main 1a2b3c5] x").save()
    sync()
    assert stack(with_done=True) == [("Add coupons", "done")]


@pytest.mark.parametrize(("taken_up", "state"), [(False, "done"), (True, "current")])
def test_a_plan_leaves_when_work_has_moved_on_unless_someone_took_it_up(shop, taken_up, state):
    planned(shop)
    sync()
    if taken_up:
        stacking.resume()
    for session in sessions(3, cwd=shop, day=1):
        session.prompt("tidy the prices").edit(f"{shop}/shop/prices.py")
    sync()
    assert stack(with_done=True) == [("Add coupons", state)]


def test_a_work_log_keeps_its_decisions_and_blockers_as_memories(shop):
    stacking.start("Rework the login")
    entry = cms_json(
        *("log", "Built the form", "--decision", "Sessions live in Redis", "--next", "add tests"),
        *("--blocker", "CORS failed until the origin was allowed", "--file", shop / "shop/cli.py"),
    )
    assert entry["log"] == {
        "task": "Rework the login",
        "files": ["shop/cli.py"],
        "next": ["add tests"],
    }
    assert {m["kind"]: m["parent"] for m in memories() if m["parent"]} == {
        "decision": entry["id"],
        "resolved_blocker": entry["id"],
    }
    assert stacking.listed()[0]["next"] == ["add tests"]
    assert "Built the form" in cms("log").stdout
    assert "origin was allowed" in context("why is CORS failing for this origin?")["text"]
    with pytest.raises(CmsError, match="empty"):
        log_work("More work", decisions=["Keep it", " "])
    assert len(memories()) == 4


def test_a_plan_adds_to_a_task_of_its_title():
    stacking.start("Add coupons", phases=["Ask the bank"])
    stacking.step("Wrote to them")
    task = stacking.start(plan=PLAN)
    assert (len(task["phases"]), task["steps"]) == (3, ["Wrote to them"])


@pytest.mark.parametrize("how", ["merge", "import"])
def test_two_stacks_that_meet_have_one_current_task(shop, tmp_path, how):
    other = repository(tmp_path / "other")
    stacking.start("Theirs", project=str(other))
    stacking.start("Ours")
    if how == "merge":
        cms("project", "merge", other)
    else:
        cms("export", "-p", other, "--output", tmp_path / "other.json")
        cms("import", tmp_path / "other.json", "-p", shop)
    assert stack() == [("Ours", "current"), ("Theirs", "parked")]
    assert context()["text"].count("Current task") == 1
