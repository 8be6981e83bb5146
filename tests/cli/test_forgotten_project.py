"""The commands that look at code make no project of a repository that was forgotten."""

import os

from cms.code.index.records import index_path
from tests.support import cms, cms_json, column, commit, repository


def test_its_code_is_read_and_nothing_is_kept(tmp_path, monkeypatch):
    files = {"cart.py": "def total():\n    return 1\n", "CLAUDE.md": "`total` is in cart.py.\n"}
    monkeypatch.chdir(shop := commit(repository(tmp_path / "shop"), files=files))
    cms("remember", "Totals are rounded last", "--on", "cart.py")
    cms("remember", "I like short names", "--scope", "user")
    cms("forget", "--project", "--yes")

    found = cms_json("file", "cart.py")
    assert (found["exists"], found["notes"]) == (True, [])
    assert cms_json("symbol", "total")["definitions"][0]["path"] == "cart.py"
    assert cms_json("check")["verified"] == 1
    assert cms_json("change", "edit", "cart.py", "-r", "round the total")["status"] == "open"
    cms("change", "done")
    assert "was forgotten" in cms("index", code=1).stderr
    assert column("SELECT path FROM projects UNION SELECT path FROM file_events") == []
    assert not os.path.exists(index_path(shop.as_posix()))

    cms("remember", "It is back in use")
    assert cms_json("index")["files"] == 2
