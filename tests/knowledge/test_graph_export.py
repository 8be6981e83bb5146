"""`cms graph`."""

import json
from xml.etree import ElementTree

import pytest

from cms.errors import CmsError, UsageError
from cms.service.erasing.requests import forget
from cms.service.graph import exporting, formats
from tests.knowledge.payments import CLIENT, decide, synced
from tests.knowledge.payments import pay as pay
from tests.support import Transcript, cms, cms_json, column, proven, write


def edges(graph):
    ids = [node["id"] for node in graph["nodes"]]
    found = [(edge["source"], edge["relation"], edge["target"]) for edge in graph["edges"]]
    assert len(set(ids)) == len(ids)
    assert len(set(found)) == len(found)
    assert {end for edge in found for end in edge[::2]} <= set(ids)
    return set(found)


def test_a_project_has_its_knowledge_and_the_code_that_this_leads_to(pay):
    Transcript("s1", pay).edit("pay/money.py").save()
    id, alone = decide("The payment client retries"), decide("Ship on Fridays")
    graph = cms_json("graph")
    assert edges(graph) == {
        (id, "mentions", CLIENT),
        ("s1", "changes", "file:pay/money.py"),
        ("file:pay/client.py", "defines", CLIENT),
        ("file:pay/client.py", "depends_on", "file:pay/money.py"),
        ("file:pay/client.py", "depends_on", "package:requests"),
        ("file:pyproject.toml", "depends_on", "package:requests"),
        ("file:pyproject.toml", "depends_on", "package:pyyaml"),
    }
    cut = exporting.graph(limit=3)
    assert (graph["truncated"], cut["truncated"]) == (False, True)
    assert [node["id"] for node in cut["nodes"]] == [alone, id, CLIENT]


def test_a_neighbourhood_grows_with_its_depth_up_to_its_limit(pay):
    id = decide("The payment client retries")
    assert edges(exporting.graph(id)) == {(id, "mentions", CLIENT)}
    assert edges(exporting.graph(id, depth=2)) == {
        (id, "mentions", CLIENT),
        ("file:pay/client.py", "defines", CLIENT),
        ("file:tests/test_client.py", "depends_on", CLIENT),
    }
    cut = exporting.graph(id, depth=4, limit=5)
    assert (len(cut["nodes"]), cut["truncated"], cut["subject"]) == (5, True, id)
    assert edges(cut)
    with pytest.raises(UsageError, match="depth"):
        exporting.graph(id, depth=5)
    with pytest.raises(CmsError, match="Nothing here is known"):
        exporting.graph("zanzibar")


def test_graphml_holds_any_text(pay):
    odd = "<a href=\"x\">&amp; ]]> --> '\uffff' 金额 🙂"
    Transcript("s1", pay).edit("a\x01<b>.py").edit("a\x02<b>.py").save()
    id = decide(f"PaymentClient {odd}")
    content = cms("graph", "-f", "graphml").stdout.encode()
    root = ElementTree.fromstring(content)
    keys = {key.get("id") for key in root.findall("{*}key")}
    assert {data.get("key") for data in root.findall(".//{*}data")} == keys
    graph, _ = formats.decoded(content)
    (memory,) = (node for node in graph["nodes"] if node["id"] == id)
    assert memory["text"] == "PaymentClient " + odd.replace("\uffff", "\\uffff")
    assert len(edges(graph)) == len(edges(exporting.graph()))
    assert "\\u0001" in formats.encoded(graph | {"project": "\x01"}, "graphml").decode()


def test_a_file_is_written_but_never_over_other_work(pay):
    decide("The payment client retries")
    assert cms_json("graph", "-o", "out.graphml")["format"] == "graphml"
    for _ in range(2):
        assert "Wrote" in cms("graph", "client.py", "-o", "out.json").stdout
    assert json.loads((pay / "out.json").read_text())["subject"] == "file:pay/client.py"
    (pay / "package.json").write_text('{"name": "pay"}')
    assert "never overwrites" in cms("graph", "-o", "package.json", code=1).stderr
    cms("graph", "-f", "dot", code=2)
    cms("graph", "-f", "graphml", "-j", code=2)


@pytest.mark.parametrize("format", formats.FORMATS)
def test_forgetting_reaches_an_exported_file(pay, tmp_path, format):
    Transcript("s1", pay).prompt("Move to quito now, please").edit("lima.py").save()
    Transcript("s2", pay).prompt("Tidy all of it up").edit("cusco.py").edit("arica.py").save()
    gone, kept = decide("Run `make deploy-zanzibar`"), decide("The payment client retries")
    path = tmp_path / "out"
    exporting.write(exporting.graph(), str(path), format)
    words = ("zanzibar", "quito", "lima", "cusco")
    assert all(word in path.read_text() for word in words)
    forget([gone, *column("SELECT id FROM calls WHERE target = 'cusco.py'")])
    forget(session="s1")
    assert not any(word in path.read_text() for word in words)
    left = edges(formats.decoded(path.read_bytes())[0])
    assert {(kept, "mentions", CLIENT), ("s2", "changes", "file:arica.py")} <= left
    synced()
    forget(project=str(pay))
    assert "pay" not in path.read_text().lower()


def test_a_script_that_is_run_from_the_root_is_the_file_of_that_path(pay):
    write(pay, {"scripts/deploy.sh": "echo done\n"})
    proven("./scripts/deploy.sh --env staging", "Deploy to staging", cwd=pay)
    synced()
    paths = {node["path"] for node in exporting.graph()["nodes"]}
    assert {path for path in paths if path and "deploy" in path} == {"scripts/deploy.sh"}
