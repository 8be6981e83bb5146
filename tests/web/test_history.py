"""The routes for search and sessions."""

from datetime import timedelta

from cms.service.memory.remembering import remember
from cms.service.searching import search
from cms.service.syncing import sync
from cms.service.timeline.entries import timeline
from tests.support import SHOP, Transcript, ask, cms, hook, proven, repository, texts

QUESTION = "Are invoice totals rounded twice?"


def kinds(answer):
    return [entry["kind"] for entry in answer["items"]]


def test_a_half_typed_word_finds_longer_ones_only_while_typing():
    Transcript().run("docker compose up").run("dock attach").run("kubectl get pods").save()
    sync()
    assert texts("ku") == texts("ku ", typing=True) == []
    assert texts("ku", typing=True) == ["kubectl get pods"]
    assert texts("dock", typing=True) == ["dock attach", "docker compose up"]
    assert texts("ku attach", typing=True) == ["dock attach"]
    assert search("kubetcl", typing=True).corrections == {"kubetcl": "kubectl"}


def test_searching_and_listing(serve):
    old = Transcript("old", branch="legacy").prompt("Deploy the <b>shop</b> to staging")
    old.run("./deploy.sh staging", "Error: quota exceeded", 1).edit(f"{SHOP}/deploy.sh").save()
    Transcript("new").live().prompt("Try it again").run("./deploy.sh production").save()
    Transcript("blog", "/srv/blog", day=1).run("hugo deploy").save()
    sync()
    server = serve()

    def found(q, **filters):
        return [hit["text"] for hit in server.get("/search", q=q, **filters)["items"]]

    assert found("deploy") == texts("deploy")
    assert found("deploy", failed=True) == ["./deploy.sh staging"]
    assert found("deploy", since="1d") == ["./deploy.sh production"]
    assert found("deploy", project="/srv/blog") == ["hugo deploy"]
    assert found("deploy", agent="codex") == found("") == []
    assert found("deploy", limit=3) + found("deploy", offset=3) == texts("deploy")
    (hit,) = server.get("/search", q="quo", typing=True)["items"]
    assert [part for part, matched in hit["context_snippet"] if matched] == ["quota"]
    assert server.get("/search", q="quota", type="session")["items"][0]["passage"] == hit["id"]
    assert server.get("/show", id=hit["id"])["output"] == "Error: quota exceeded"

    def listed(**filters):
        answer = server.get("/sessions", **filters)
        return [session["id"] for session in answer["items"]], answer["next_offset"]

    assert listed(limit=2) == (["new", "blog"], 2)
    assert listed(offset=2) == listed(failed=True) == listed(branch="legacy") == (["old"], None)
    assert listed(since="1d") == (["new"], None)
    assert listed(since="999999y") == listed()
    assert found("deploy", since="999999y") == texts("deploy")
    session = server.get("/session", at=hit["id"])["session"]
    sums = [session[name] for name in ("id", "prompts", "commands", "failed", "edits", "changed")]
    assert sums == ["old", 1, 1, 1, 1, ["deploy.sh"]]
    choices = server.get("/sessions/filters", project=SHOP)
    assert choices == {"agents": ["claude"], "branches": ["main", "legacy"]}

    for route, code, field, parameters in [
        ("/search", 422, "since", {"q": "x", "since": "soon"}),
        ("/search", 422, "type", {"q": "x", "type": "poem"}),
        ("/search", 422, "q", {"q": "x" * 4001}),
        ("/sessions", 422, "agent", {"agent": "nobody"}),
        ("/session", 422, "id", {}),
        ("/session", 404, "id", {"id": "nothing"}),
        ("/session", 404, "at", {"at": "nothing"}),
        ("/session", 422, "only", {"id": "old", "only": "poems"}),
    ]:
        assert server.get(route, code=code, **parameters)["field"] == field


def test_a_page_is_centred_on_its_entry_which_alone_comes_whole():
    session = Transcript()
    for number in range(30):
        session.reply(f"step{number} " + "word " * 400).run(f"make t{number}", exit=number % 2)
    session.save()
    sync()
    at = search("step20").hits[0]["id"]
    page = timeline(at=at[:8], limit=10)
    assert (page["at"], page["offset"], page["next_offset"]) == (at, 35, 45)
    assert [entry["cut"] for entry in page["items"][1::2]] == [["text"]] * 2 + [[]] + [["text"]] * 2
    failures = timeline(at=at, only="failures", limit=2)
    assert [entry["text"] for entry in failures["items"]] == ["make t1", "make t3"]
    assert (failures["counts"]["failures"], failures["counts"]["all"]) == (15, 60)
    assert timeline("s1", at="forgotten")["at"] is None


def test_subagents_that_work_at_once_are_told_apart():
    main = Transcript().prompt("Look around")
    for name in ("a", "b"):
        main.call("Task", description=f"Explore {name}").result(toolUseResult={"agentId": name})
    for name in ("a", "b"):
        agent = Transcript(name=f"agent-{name}.jsonl", isSidechain=True, agentId=name)
        agent.time = main.time
        agent.run(f"ls {name}1").run(f"ls {name}2").save()
    main.time += timedelta(minutes=1)
    main.reply("Done").save()
    sync()
    told = [
        (each.get("errand"), each["text"] or each["detail"]) for each in timeline("s1")["items"]
    ]
    assert told == [
        (None, "Look around"),
        *[(None, "Explore a"), ("Explore a", "ls a1"), ("Explore a", "ls a2")],
        *[(None, "Explore b"), ("Explore b", "ls b1"), ("Explore b", "ls b2")],
        (None, "Done"),
    ]


def test_a_briefing_shows_once_with_each_line_and_its_use():
    proven("make test", "Run the tests", output="3 passed in 0.1s", sessions=3)
    Transcript("last", day=9).prompt("Add coupons to the cart").edit(f"{SHOP}/cart.py").save()
    sync()
    said = hook("SessionStart", source="startup")
    session = Transcript("now").live()
    session.record("attachment", attachment={"type": "hook_additional_context", "content": [said]})
    session.prompt("Carry on").run("make test", "3 passed in 0.1s").save()
    sync()
    answer = timeline("now")
    assert kinds(answer) == ["injection", "prompt", "command"]
    briefing = answer["items"][0]
    assert (briefing["event"], len(briefing["lines"])) == ("SessionStart", said.count("\n- "))
    lines = {line["type"]: line for line in briefing["lines"]}
    assert "make test" in lines["instinct"]["text"]
    assert (lines["instinct"]["result"], lines["session"]["id"]) == ("passed", "last")


def test_an_injection_that_the_transcript_lacks_follows_its_prompt(tmp_path):
    shop = repository(tmp_path / "shop")
    remember("Invoice totals are rounded once, last", kind="decision", project=str(shop))
    sync()
    assert "rounded once" in ask(QUESTION, cwd=shop)
    Transcript("now", shop).live().prompt(QUESTION).reply("No").save()
    sync()
    assert kinds(timeline("now")) == ["prompt", "injection", "reply"]


def test_a_forgotten_memory_leaves_no_words_in_the_timeline(tmp_path):
    shop = repository(tmp_path / "shop")
    memory = remember("Invoice totals are rounded once, last", kind="decision", project=str(shop))
    sync()
    session = Transcript("now", shop).live().prompt(QUESTION)
    attachment = {"type": "hook_additional_context", "content": [ask(QUESTION, cwd=shop)]}
    session.record("attachment", attachment=attachment).save()
    sync()
    (line,) = timeline("now", only="injections")["items"][0]["lines"]
    assert (line["id"], line["changed_since"]) == (memory["id"], False)
    cms("forget", memory["id"], "--yes")
    (line,) = timeline("now", only="injections")["items"][0]["lines"]
    assert (line["id"], line["text"]) == (None, "")
