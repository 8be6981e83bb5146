"""What the tests of export and import share."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import jsonschema
import pytest

from cms import paths
from cms.memory.bundle_shapes import json_schema
from cms.service.carrying.exporting import export
from tests.support import ROOT, rows

SAMPLE = ROOT / "fixtures" / "formats" / "bundle-1.json"
REMOTE = "git@example.com:acme/shop.git"
VALIDATOR = jsonschema.Draft202012Validator(json_schema())


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Go to a home of that name, and there to a folder."""

    def go(name, folder=None):
        home = tmp_path / name
        home.mkdir(exist_ok=True)
        monkeypatch.setenv("HOME", str(home))
        monkeypatch.setenv("USERPROFILE", str(home))
        monkeypatch.chdir(folder or home)
        return home

    return go


def exported(file=None, **options):
    """Every bundle that a test makes must fit the schema."""
    bundle = json.loads(export(file and str(file), **options).content)
    VALIDATOR.validate(bundle)
    return bundle


def dump():
    """Every row but the time of the last sync, and the guard's file."""
    with closing(sqlite3.connect(paths.database())) as db:
        names = db.execute("SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage")
        tables = {name: db.execute(f"SELECT * FROM {name}").fetchall() for (name,) in names}
    tables["meta"] = [row for row in tables["meta"] if row[0] != "synced_at"]
    guard = Path(paths.guard())
    return tables, guard.exists() and guard.read_bytes()


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def held():
    """Each memory's text, with its status and the folder of its project."""
    query = """SELECT text, status, projects.path FROM memories
               LEFT JOIN projects ON projects.n = project"""
    return sorted(rows(query), key=repr)
