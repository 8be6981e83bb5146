"""What the targets run against: a synced history, and a small repository under guard rules."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from cms import paths
from cms.code.index.tree import Tree
from cms.service.code import trees
from cms.service.code.guarding import add_rules
from cms.service.syncing import sync
from cms.store import database
from tests.support import ROOT, commit, repository

FIXTURES = ROOT / "fixtures"
PROTECTED = "src/pay.py"


class World(NamedTuple):
    home: Path
    shop: Path
    db: sqlite3.Connection
    tree: Tree


@contextmanager
def built(home: Path) -> Iterator[World]:
    """`home` must be the process's home folder already."""
    shutil.copytree(FIXTURES / "sessions", paths.transcripts())
    files = {f"src/{path.stem}": path.read_bytes() for path in FIXTURES.glob("code/cart.*.txt")}
    files |= {PROTECTED: "RATE = 1\n", ".env": "A=1\n", "Makefile": "test:\n\tpytest\n"}
    files |= {"package.json": '{"scripts": {"build": "tsc"}}'}
    shop = commit(repository(home / "shop"), files=files)
    add_rules("protect", [PROTECTED], "frozen", project=str(shop))
    add_rules("exclude", [".env", "*.pem"], "private", project=str(shop))
    sync()
    with trees.opened(str(shop)) as (_, _, tree), database.opened() as db:
        yield World(home, shop, db, tree)
