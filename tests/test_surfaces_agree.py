"""One request means the same through the command line, MCP, HTTP and `cms.api`."""

import inspect
from dataclasses import asdict
from datetime import datetime
from typing import get_args

import pytest
from typer.main import get_command

from cms import api
from cms.cli.app import build_app
from cms.mcp import reading, writing
from cms.mcp.server import Server
from cms.memory.records import SEVERITIES
from cms.search.engine import KINDS_OF_TYPE
from cms.service.syncing import sync
from cms.settings import MEMORY_KINDS
from cms.web import asked
from cms.web.routes import history
from cms.web.routing import Page
from tests.agents.mcp_support import connected, shop_in
from tests.support import Transcript, cms, cms_json
from tests.web.served import Served


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(folder := shop_in(tmp_path))
    for day, branch in enumerate(("main", "tax")):
        session = Transcript(f"s{day}", folder, branch, day).prompt("Seed the vat table")
        session.run(f"./seed-vat {branch}", "error: no vat table", exit=1)
        session.run(f"./seed-vat {branch}", "seeded").save()
    sync()
    return folder


@pytest.fixture
def mcp(shop):
    with connected(Server()) as caller:
        yield caller


@pytest.fixture
def http(shop):
    yield (server := Served(shop, False, {}))
    server.stop()


def flags(options):
    return [f"--{name}" + f"={value}" * (value is not True) for name, value in options.items()]


def picked(row, names):
    return {name: row[name] for name in names.split()}


def as_json(result):
    def plain(value):
        return list(value) if isinstance(value, tuple) else value

    return {name: plain(value) for name, value in asdict(result).items()}


def assert_is_part_of(result, whole):
    """Each field of one of the API's results is the command's, under the same name."""
    for name, value in as_json(result).items():
        if isinstance(value, datetime):
            assert value == datetime.fromisoformat(whole[name])
        elif name == "claims":
            for claim, whole_claim in zip(result.claims, whole[name], strict=True):
                assert_is_part_of(claim, whole_claim)
        elif name != "score":  # it fades by the second
            assert value == whole.get(name), name


def cli_names(command):
    parameters = get_command(build_app(command)).commands[command].params
    return {each.name for each in parameters} - {"as_json", "project"}


def names_of(function):
    return set(inspect.signature(function).parameters)


def test_what_the_command_takes_every_surface_takes():
    sought = cli_names("search")
    assert sought <= names_of(reading.recall) & names_of(api.Client.search)
    assert sought <= set(asked.Recall.model_fields) & (names_of(history.search) | names_of(Page))
    stated = cli_names("remember") - {"text"}
    assert stated <= names_of(writing.remember) & set(asked.Remember.model_fields)
    assert stated - names_of(api.Client.remember) == {"role"}  # that is the client's


def test_every_surface_offers_the_same_choices():
    for choices in (
        get_args(inspect.signature(reading.recall).parameters["type"].annotation),
        get_args(asked.Recall.model_fields["type"].annotation),
        get_args(history.Type),
        (*get_args(api.HitType), "all"),
    ):
        assert set(choices) == set(KINDS_OF_TYPE)
    assert set(get_args(api.Kind)) == set(MEMORY_KINDS)
    assert set(get_args(api.results.Severity)) == set(SEVERITIES)


def test_a_search_and_its_hit(mcp, http):
    options = {"type": "command", "failed": True, "branch": "tax", "agent": "claude", "exact": True}
    (hit,) = cms_json("search", "vat", *flags(options))
    fields = "id type text session outcome count passes"
    for (other,) in (
        mcp("recall", query="vat", **options)["hits"],
        http.post("/memory/recall", query="vat", **options)["items"],
        http.get("/search", query="vat", **options)["items"],
        http.get("/search", q="vat", **options)["items"],
    ):
        assert picked(other, fields) == picked(hit, fields)
    (typed,) = api.Client().search("vat", **options)
    assert_is_part_of(typed, hit)

    shown = cms_json("show", hit["id"])
    assert http.get("/show", id=hit["id"]) == api.Client().show(hit["id"]).details == shown
    fields = "id type text project session outcome output time"
    assert picked(mcp("show", id=hit["id"]), fields) == picked(shown, fields)


def test_a_memory(mcp, http):
    options = {"kind": "risk", "on": "rates.py:2", "salience": 5, "severity": "high"}
    options |= {"confidence": 0.5, "branch": "tax", "propose": True, "expires": "2999-01-31"}
    first = cms_json("remember", "The bank is slow", *flags(options))
    typed = api.Client().remember("Coupons stack twice", **options)
    assert_is_part_of(typed, cms_json("show", typed.id) | {"warnings": [], "merged": False})
    answers = {
        typed.text: as_json(typed),
        "Refunds round down": mcp("remember", content="Refunds round down", **options),
        "Stock may go negative": mcp("remember", text="Stock may go negative", **options),
        "Mail is unsigned": http.post("/memory/remember", text="Mail is unsigned", **options),
    }
    stored = "kind status scope path line salience severity confidence branch expires project"
    for text, answer in answers.items():
        assert picked(answer, "kind status scope") == picked(first, "kind status scope")
        assert answer["text"] == text
        assert picked(http.get("/show", id=answer["id"]), stored) == picked(first, stored)
    assert "only one" in mcp.error("remember", text="This", content="That")


def test_a_failure_has_one_wording_and_one_class(mcp, http):
    def searching(**options):
        return ("search", "recall", "query", options)

    def stating(**options):
        return ("remember", "remember", "text", options)

    for (command, tool, words, options), raised, status, code in (
        (searching(since="soon"), api.UsageError, 422, 2),
        (searching(agent="nobody"), api.UsageError, 422, 2),
        (stating(kind="poem"), api.UsageError, 422, 2),
        (stating(replaces="zzzz"), api.NotFound, 404, 1),
        (stating(project="/srv/nowhere"), api.NotFound, 404, 1),
    ):
        own = {name: value for name, value in options.items() if name != "project"}
        with pytest.raises(raised) as caught:
            getattr(api.Client(options.get("project", ".")), command)("vat", **own)
        cause = str(caught.value).partition(". ")[0]  # the remedy is each surface's own
        assert cms(command, "vat", *flags(options), code=code).stderr.startswith(f"cms: {cause}")
        assert mcp.error(tool, **{words: "vat"}, **options).startswith(cause)
        refusal = http.post(f"/memory/{tool}", code=status, **{words: "vat"}, **options)
        assert refusal["detail"].startswith(cause) and [refusal["field"]] == list(options)

    with pytest.raises(api.NotFound, match="No task fits"):
        api.Client().finish_task("zzzz")
    assert "No task fits" in mcp.error("task", action="done", task="zzzz")
    http.post("/tasks/done", project=".", task="zzzz", code=404)
    assert "-p" not in mcp("build_context", project="/srv/nowhere")["reason"]


@pytest.mark.parametrize("command", ["history", "instincts", "status", "telemetry", "prune"])
def test_an_unknown_project_that_is_an_empty_result_is_named(shop, command):
    said = "/srv/nowhere is neither a folder nor a project that cms knows.\n"
    assert cms(command, "-p", "/srv/nowhere").stderr == said


def test_the_api_keeps_a_private_memory_to_its_role(shop):
    planner = api.Client(role="planner")
    old = planner.remember("Split the checkout first", private=True)
    new = planner.remember("Split the cart first", replaces=old.id, scope="project")
    assert planner.show(new.id).text == "Split the cart first"
    with pytest.raises(api.CmsError, match="private to another role"):
        api.Client().show(new.id)
