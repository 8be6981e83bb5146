"""What is kept of each kind of record."""

import json

import pytest

from cms.service.listing import history, instincts
from cms.service.overview import status
from cms.service.searching import search
from cms.service.showing import show
from cms.service.syncing import sync
from tests.support import Transcript, column, rows, texts

REJECTED = "The user doesn't want to proceed with this tool use. The tool use was rejected."


def observations():
    sync()
    return rows("SELECT kind, text FROM observations ORDER BY at")


def outcomes():
    sync()
    return [run["outcome"] for run in reversed(history())]


@pytest.mark.parametrize(
    ("content", "error", "outcome"),
    [
        ("3 passed in 0.1s", False, "passed"),
        ("1 failed, 2 passed in 0.1s", False, "failed"),
        ("collecting ...", False, "unknown"),
        ("Exit code 127\nbash: pytest: command not found", True, "failed"),
        ("Error", True, "failed"),
        ("Command timed out after 2m 0.0s", True, "failed"),
        (REJECTED, True, "not_run"),
        ("Permission to use Bash with command pytest has been denied.", True, "not_run"),
        ("This command requires approval", True, "not_run"),
        ("cd to '/tmp' was blocked. For security, Claude Code may only", True, "not_run"),
        ("PreToolUse:Bash hook error: not on Fridays", True, "not_run"),
        ("<tool_use_error>Sibling tool call errored</tool_use_error>", True, "not_run"),
        ("[Request interrupted by user for tool use]", True, "unknown"),
        ("Command running in background with ID: b1. Output is", False, "unknown"),
        ([{"type": "text", "text": "\x1b[31m1 failed\x1b[0m in 0.1s\0"}], False, "failed"),
    ],
)
def test_the_outcome_is_the_true_one(content, error, outcome):
    Transcript().call("Bash", command="pytest | tail -3").result(content, error).save()
    assert outcomes() == [outcome]


def test_newer_clients_mark_a_denial_in_a_field():
    session = Transcript().call("Bash", command="touch x")
    session.result("Some new wording", True, permissionDecision={"decision": "reject"}).save()
    assert outcomes() == ["not_run"]


def test_a_result_may_come_in_a_later_sync():
    session = Transcript().call("Bash", command="make").save()
    assert outcomes() == ["unknown"]
    session.result("Exit code 2\nmake: *** No rule to make target 'all'.", True).save()
    assert outcomes() == ["failed"]
    assert texts("no rule to make target", failed=True) == ["make"]
    assert history()[0]["exit_code"] == 2


def test_a_result_may_come_before_its_call():
    session = Transcript().result("Exit code 1", True, id="t1").save()
    assert outcomes() == []
    session.call("Bash", id="t1", command="make").save()
    assert outcomes() == ["failed"]


def test_results_pair_by_id_and_runs_of_one_instant_keep_their_order():
    session = Transcript(timestamp="2026-03-02T09:00:00.000Z")
    session.call("Bash", id="t1", command="make b").call("Bash", id="t2", command="make a")
    session.result("", id="t2").result("Exit code 1", True, id="t1").save()
    assert outcomes() == ["failed", "passed"]


def test_a_background_run_gets_its_outcome_when_it_ends():
    session = Transcript().call("Bash", command="npm test")
    session.result("Running", toolUseResult={"backgroundTaskId": "b1"}).save()
    assert outcomes() == ["unknown"]
    session.call("TaskOutput", task_id="b1")
    session.result("<status>failed</status>\n<exit_code>1</exit_code>\n<output>\nboom\n</output>")
    session.prompt(
        "<task-notification><task-id>b1</task-id><status>failed</status>"
        "<summary>Background command failed with exit code 1</summary></task-notification>"
    ).save()
    assert outcomes() == ["failed"]
    assert column("SELECT output FROM runs") == ["boom"]


def test_long_output_keeps_head_tail_and_diagnostics():
    filler = [f"compiling unit {n}" for n in range(3000)]
    output = "\n".join(["HEAD", *filler, "cart.c:7:3: error: expected ';'", *filler, "TAIL"])
    Transcript().run("make", output, exit=2).save()
    sync()
    kept = show(history()[0]["id"])["output"]
    assert len(kept) < 2500
    assert all(part in kept for part in ("HEAD", "cart.c:7:3: error: expected ';'", "TAIL"))


def test_output_moved_to_a_side_file_is_judged_from_the_record():
    preview = "<persisted-output>\nToo large.\n\nPreview (first 2KB):\n....\n</persisted-output>"
    session = Transcript().call("Bash", command="pytest | cat")
    session.result(preview, toolUseResult={"stdout": "....\n2 failed in 9s"}).save()
    assert outcomes() == ["failed"]


def test_other_calls_are_kept_in_order_with_target_and_error():
    session = Transcript().call("Read", file_path="/srv/shop/cart.py").result("the whole file")
    session.call("Grep", pattern="total", path="/etc").result("")
    session.edit(
        "/srv/shop/cart.py", "def f():\n    return 1\n# end", "def f():\n    return 2\n# end"
    )
    session.call("Write", file_path="/srv/shop/big.py", content="x = 1\n" * 9000)
    session.result("<tool_use_error>File has not been read yet.</tool_use_error>", True).save()
    sync()
    read, grep, edit, write = rows(
        "SELECT action, target, detail, output, outcome FROM calls ORDER BY at"
    )
    assert read == ("read", "cart.py", "", "", "passed")
    assert grep == ("search", "/etc", "total", "", "passed")
    assert edit == ("edit", "cart.py", "- return 1\n+ return 2", "", "passed")
    assert write[3:] == ("File has not been read yet.", "failed")
    assert len(write[2]) < 500


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("always use tabs", {"isMeta": True}),
        ("always use tabs", {"isSidechain": True}),
        ("always use tabs", {"isCompactSummary": True}),
        ("always use tabs", {"promptSource": "system"}),
        ("This session is being continued. Always use tabs", {}),
        ("<local-command-stdout>tabs</local-command-stdout>", {}),
        ('<teammate-message teammate_id="a">tabs</teammate-message>', {}),
        ("<task-notification>tabs</task-notification>", {}),
        ("<bash-input>echo tabs</bash-input>", {}),
        ("<command-name>/model</command-name><command-args>tabs</command-args>", {}),
        ("<system-reminder>tabs</system-reminder>", {}),
    ],
)
def test_machine_written_turns_are_not_the_users_words(text, fields):
    Transcript().prompt(text, **fields).save()
    sync()
    assert texts("tabs") == []
    assert (status()["observations"], status()["runs"]) == (0, 0)


def test_the_typed_part_of_a_message_is_kept():
    opened = {"type": "text", "text": "<ide_opened_file>a.py</ide_opened_file>"}
    session = Transcript().prompt([opened, {"type": "text", "text": "why?\rtell me"}])
    session.prompt("<command-name>/review</command-name>\n<command-args>the cart</command-args>")
    session.prompt("Implement the following plan:\n# Cart").save()
    assert observations() == [
        ("prompt", "why?\ntell me"),
        ("prompt", "/review the cart"),
        ("plan", "Implement the following plan:\n# Cart"),
    ]


def test_a_message_typed_during_a_turn_is_kept_once():
    session = Transcript().reply("working")
    session.record("queue-operation", operation="enqueue", content="use pnpm").save()
    sync()
    session.record("queue-operation", operation="remove")
    session.record("queue-operation", operation="enqueue", content="then lint")
    session.record("queue-operation", operation="dequeue").prompt("then lint")
    session.record("queue-operation", operation="enqueue", content="never sent")
    session.record("queue-operation", operation="popAll").save()
    assert [text for _, text in observations()] == ["working", "use pnpm", "then lint"]


def test_answers_and_reasons_for_a_denial_are_the_users_words():
    session = Transcript().call("AskUserQuestion")
    session.result('User has answered your questions: "Which cache?"="Redis". You can now')
    session.call("Edit", file_path="a.py").result(f"{REJECTED} the user said:\nnot that file", True)
    session.call("Bash", command="npm i").result("please use pnpm here", True, version="2.0.5")
    session.save()
    assert observations() == [
        ("answer", "Which cache?\n→ Redis"),
        ("denial", "not that file"),
        ("denial", "please use pnpm here"),
    ]
    assert outcomes() == ["not_run"]


def test_thinking_is_kept_where_it_has_text_and_the_clients_own_replies_are_not():
    session = Transcript().message("assistant", [{"type": "thinking", "thinking": ""}])
    session.message("assistant", [{"type": "thinking", "thinking": "maybe a race"}])
    session.record("assistant", message={"model": "<synthetic>", "content": "No response."}).save()
    assert observations() == [("thinking", "maybe a race")]


def test_cms_never_learns_from_itself():
    injected = "<cms-memory>\n- Test: `zebra check` [ab12cd34]\n</cms-memory>"
    session = Transcript().prompt(f"before {injected} after")
    session.record(
        "attachment", attachment={"type": "hook_additional_context", "content": [injected]}
    )
    session.record("api-request-blob", message={"content": injected})
    session.run("uv run cms search zebra | head", "error: zebra failed")
    session.call("mcp__cms__recall", query="stripes").result("zebra").save()
    assert observations() == [("prompt", "before  after"), ("injection", "ab12cd34")]
    assert texts("zebra") == []
    assert column("SELECT output FROM calls") == ["", ""]
    assert instincts() == []


@pytest.mark.parametrize("name", ["s1/subagents/agent-x.jsonl", "agent-x.jsonl"])
def test_a_subagent_joins_its_parent_and_does_not_overwrite_it(name):
    Transcript().prompt("Speed up the checkout page").reply("It is faster now.").save()
    agent = Transcript(name=name, day=1, isSidechain=True, agentId="x")
    agent.prompt("Profile it").run("make profile").reply("The agent's report").save()
    sync()
    assert (history()[0]["session"], history()[0]["agent"]) == ("s1", "x")
    session = show("s1")
    assert (session["asked"], session["ending"]) == (
        "Speed up the checkout page",
        "It is faster now.",
    )
    assert status()["sessions"] == 1


def test_a_warmup_is_no_session():
    agent = Transcript(name="agent-w.jsonl", isSidechain=True, agentId="w")
    agent.prompt("Warmup").reply("Ready to help!").save()
    assert observations() == []
    assert status()["sessions"] == 0


def test_a_call_nested_in_progress_is_stored_once_with_or_without_its_own_file():
    agent = Transcript(name="s1/subagents/agent-x.jsonl", isSidechain=True, agentId="x")
    agent.run("go vet ./...", exit=1)
    parent = Transcript()
    for line in agent.lines:
        data = {"type": "agent_progress", "agentId": "x", "message": json.loads(line)}
        parent.record("progress", data=data)
    parent.save()
    assert outcomes() == ["failed"]
    agent.save()
    assert outcomes() == ["failed"]


@pytest.mark.parametrize(("first", "second"), [("a", "b"), ("b", "a")])
def test_a_forks_copies_count_once_and_belong_to_the_original(first, second):
    original = Transcript(first)
    for number in range(5):
        original.prompt(f"question {number}").reply(f"answer {number}")
    original.run("pytest", "1 passed in 0.1s").save()
    original.fork(second).prompt("question 5").reply("answer 5").save()
    assert len(observations()) == 12
    assert [run["session"] for run in history()] == [first]
    assert search("pytest", type="command").hits[0]["count"] == 1
    assert instincts()[0]["status"] == "candidate"
    assert show(second)["asked"] == "question 5"


def test_the_original_keeps_its_rows_when_it_outlives_its_fork():
    original = Transcript("z").run("make").save()
    fork = original.fork("a").record("queue-operation", operation="enqueue", content="go")
    fork.lines.insert(0, fork.lines.pop())  # as the client writes it: before the copies
    fork.prompt("go").save()
    original.time = fork.time
    original.prompt("back here").reply("later than the fork").save()
    sync()
    assert history()[0]["session"] == "z"


def test_a_session_is_summarised_and_titled_from_another_file(sample_history):
    sync()
    session = show("1f0c6a52")
    assert session["title"] == "Fix discount rounding in the cart"
    assert (session["project"], session["branch"]) == ("/srv/shop", "fix-rounding")
    assert session["asked"].startswith("The cart total is one cent short")
    assert session["changed"] == ["shop/cart.py"]
    assert session["ending"].endswith("all 42 tests pass.")
    assert session["started"] == "2026-03-02T09:00:01.000Z"


def test_the_users_title_beats_the_clients():
    session = Transcript().prompt("hello there")
    session.raw({"type": "custom-title", "customTitle": "Mine", "sessionId": "s1"})
    session.raw({"type": "ai-title", "aiTitle": "Generated", "sessionId": "s1"}).save()
    sync()
    assert show("s1")["title"] == "Mine"


def test_a_title_that_comes_later_in_a_file_of_its_own_reaches_its_session():
    Transcript().prompt("hello there").save()
    sync()
    Transcript("other").raw({"type": "ai-title", "aiTitle": "Late", "sessionId": "s1"}).save()
    sync()
    assert show("s1")["title"] == "Late"


def test_a_shortened_copy_in_a_progress_record_never_replaces_the_result():
    agent = Transcript(name="s1/subagents/agent-x.jsonl", isSidechain=True, agentId="x")
    agent.call("Bash", command="pytest | cat")
    agent.result("<persisted-output>", toolUseResult={"stdout": "1 failed in 2s"}).save()
    parent = Transcript()
    for line in agent.lines:
        nested = json.loads(line) | {"toolUseResult": None}
        parent.record(
            "progress", data={"type": "agent_progress", "agentId": "x", "message": nested}
        )
    parent.save()
    assert outcomes() == ["failed"]
    agent.path.unlink()
    sync(force=True)
    assert outcomes() == ["failed"]


def test_a_background_run_may_end_in_another_session():
    first = Transcript("a").call("Bash", command="npm test")
    first.result("Running", toolUseResult={"backgroundTaskId": "b7f3"}).save()
    ending = "<task-id>b7f3</task-id><summary>It failed with exit code 1</summary>"
    first.fork("b").prompt(f"<task-notification>{ending}</task-notification>").save()
    assert outcomes() == ["failed"]


def test_a_chain_that_includes_cms_keeps_the_other_steps_verdict():
    Transcript().run("pytest -q; cms search zebra", "1 failed in 0.1s\nab12  zebra").save()
    assert outcomes() == ["failed"]
    assert column("SELECT output FROM runs") == ["1 failed in 0.1s"]
