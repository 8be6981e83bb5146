"""No request that schemathesis makes up gets a 5xx, or an answer that the document does not have.

FUZZ_EXAMPLES=300 makes it a long run.
"""

import os
import random
import re

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from cms.service.syncing import sync
from tests.support import Transcript, cms, column, commit, repository

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 6))
CHECKS = [not_a_server_error, status_code_conformance, response_schema_conformance]
_LEADS_OUT = re.compile(r"^[\s\"'`<(\[]*(?:[/\\~]|\w:)[/\\~\s]*|\.\.|://")


@pytest.fixture
def shop(tmp_path):
    files = {"cart.py": "import tax\ndef total(): pass\n", "tax.py": "", "docs/a.md": "# Cents\n"}
    folder = commit(repository(tmp_path / "shop"), files=files)
    for day in range(2):
        session = Transcript(f"session-{day}", folder, day=day).prompt("Fix the cart")
        session.run("pytest", "1 failed", 1).edit(f"{folder}/cart.py").run("pytest", "1 passed")
        session.save()
    sync()
    cms("guard", "protect", "tax.py", "--reason", "audited", cwd=folder)
    cms("change", "edit", "tax.py", "--reason", "a new rate", "--as-agent", cwd=folder)
    return folder


def confined(value):
    """Any text may be taken for a path, so none leads out of the server's scratch folder."""
    if isinstance(value, str):
        return _LEADS_OUT.sub("_", value)
    if isinstance(value, list):
        return list(map(confined, value))
    if isinstance(value, dict):
        return {name: confined(each) for name, each in value.items()}
    return value


def test_schemathesis_finds_no_fault(serve, shop):
    server, chance = serve(shop), random.Random(0)
    for kind in ("decision", "task", "risk"):
        server.post("/memory/remember", content=f"total() has a {kind}.", kind=kind, on="cart.py:2")
    server.post("/memory/remember", content="Always round up.", propose=True)
    tables = ("memories", "instincts", "sessions", "calls")
    ids = [id for table in tables for id in column(f"SELECT id FROM {table} ORDER BY n LIMIT 4")]
    paths, times = (
        ["cart.py", "tax.py", "docs", "docs/a.md", "gone.py"],
        ["3d", "999999y", "0001-01-01"],
    )
    # Made-up names are all unknown, so most are swapped for those that get further.
    real = dict.fromkeys(("id", "ids", "at", "around", "replaces"), ids) | {"project": [str(shop)]}
    real |= {"path": paths, "on": paths, "since": times, "expires": times}

    def prepared(fields):
        if not isinstance(fields, dict):
            return confined(fields)
        return {
            name: chance.choice(real[name])
            if name in real and isinstance(value, str) and chance.random() < 0.8
            else value
            for name, value in confined(fields).items()
        }

    schema = schemathesis.openapi.from_dict(server.request("GET", "/openapi.json").json())
    operations = [each.ok() for each in schema.get_all_operations()]
    faults, served = {}, set()

    def attempt(case):
        case.query, case.body = prepared(case.query), prepared(case.body)
        headers = {"Authorization": f"Bearer {server.token}"}
        response = case.call(base_url=f"http://{server.host}", headers=headers, timeout=120)
        served.add((case.operation.label, response.status_code))
        try:
            case.validate_response(response, checks=CHECKS)
        except BaseException as fault:  # its group of failures is no Exception
            faults[case.operation.label] = repr((case.query, case.body, response.text, fault))

    for operation in (each for each in operations if each.path != "/v1/events"):
        for mode in schemathesis.GenerationMode:
            quick = settings(
                max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=HealthCheck
            )
            quick(given(case=operation.as_strategy(generation_mode=mode))(attempt))()
    assert faults == {}
    assert len({label for label, status in served if status == 200}) > len(operations) / 3
