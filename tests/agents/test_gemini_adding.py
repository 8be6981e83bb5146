import json
import re
import sys
from pathlib import Path
from types import ModuleType

from cms.service.overview import status
from cms.service.syncing import sync
from cms.sync import agents
from tests.support import texts, write

PAGE = Path(__file__).resolve().parents[2] / "docs" / "architecture.md"


def test_the_documented_agent_is_all_that_it_takes(home, monkeypatch):
    line, source = re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)
    listing = eval(f"{{{line}}}", vars(agents))["acme"]
    module = ModuleType(listing.module)
    exec(source, vars(module))
    monkeypatch.setitem(sys.modules, listing.module, module)
    monkeypatch.setitem(agents.AGENTS, "acme", listing)
    record = {"id": "1", "cwd": "/srv/shop", "ms": 1767225600000, "prompt": "Fix the cart"}
    write(home, {".acme/logs/one.jsonl": json.dumps(record) + "\n"})
    sync()
    assert texts("cart", type="observation", agent="acme") == ["Fix the cart"]
    assert list(status()["agents"]) == ["acme"]
