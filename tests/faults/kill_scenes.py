"""The commands that are killed, each with the home that it finds."""

import os
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from cms import paths
from cms.search.index import rebuild_index
from cms.service import care
from cms.service.carrying.exporting import export
from cms.service.code import guarding
from cms.service.erasing.requests import forget
from cms.service.memory.remembering import remember
from cms.service.steering import confirm, reject
from cms.service.syncing import sync
from cms.store import database, migrations, snapshots
from cms.store.salvage import IRREPLACEABLE
from tests.faults import small_store
from tests.faults.small_store import HOST, instinct
from tests.support import Transcript, ask, cms, column, commit, git

STAGING = "behind the office network"  # of one memory alone


class Scene(NamedTuple):
    prepare: Callable[[Path], list]  # it is given the small store's home, and gives the command
    erased: str = ""  # what the command forgets
    barred: str = small_store.FORGOTTEN  # what was forgotten before


def _spread(home, *shared):
    """Copies of what is stated, in every kind of file that cms writes."""
    cms("share", *shared)
    cms("vault", home / "vault")
    cms("handoff", "--output", home / "handoff.md")
    cms("graph", "--output", home / "graph.json")
    export(str(home / "bundle.json"), everywhere=True)
    care.take_snapshot()


def _memory(words):
    return column("SELECT id FROM memories WHERE text LIKE ?", f"%{words}%")[0]


def first_sync(home):
    os.rename(paths.data_folder(), home / "elsewhere")
    return ["sync"]


def later_sync(home):
    _spread(home, _memory(STAGING))
    small_store.transcripts(home / "shop", "next")
    Transcript("again", home / "shop").prompt(f"Is {small_store.FORGOTTEN} up?").save()
    git(home / "shop", "mv", "shop/tax.py", "shop/vat.py")
    commit(home / "shop", "Say VAT", {"docs/refunds.md": "# Refunds\n\nThey take five days.\n"})
    (note,) = (p for p in (home / "vault").rglob("*.md") if p.name.startswith("Most refunds"))
    note.write_text(note.read_text().replace("on Mondays", "on Tuesdays"))
    return ["sync"]


def migration(home):
    """From the first format that has memories."""
    scripts, source = migrations.SCRIPTS[:4], snapshots.set_aside().rename(home / "source.db")
    with closing(database.connect_to(paths.database())) as db:
        migrations.migrate(db, scripts)
        present = {name for (name,) in db.execute("SELECT name FROM sqlite_schema")}
        db.execute("ATTACH ? AS source", (str(source),))
        for table in filter(present.__contains__, IRREPLACEABLE):
            names = ", ".join(row[1] for row in db.execute(f"PRAGMA main.table_info({table})"))
            db.execute(f"INSERT INTO main.{table} SELECT {names} FROM source.{table}")
        db.execute("REPLACE INTO main.meta SELECT * FROM source.meta WHERE key NOT LIKE '%version'")
        rebuild_index(db)
    return ["sync"]


def _other_machine(home, carry):
    with patch.dict(os.environ, HOME=str(home / "other")):
        Transcript("there", home / "shop").prompt(f"Restart {small_store.FORGOTTEN}").save()
        small_store.transcripts(home / "shop", "there")
        sync()
        confirm(instinct("ruff check"))
        remember(f"Do not build on {small_store.FORGOTTEN}")
        remember("Wallets are charged by `capture` in `shop/wallet.py`")
        guarding.add_rules("protect", ["deploy.sh"], "It reaches production.")
        return ["import", carry()]


def bundle_import(home):
    def carry():
        export(file := str(home / "other" / "all.json"), everywhere=True)
        return file

    return _other_machine(home, carry)


def database_import(home):
    return _other_machine(home, lambda: care.take_snapshot()["path"])


def forget_text(home):
    _spread(home, _memory(STAGING))
    return ["forget", "--matching", HOST, "--yes"]


def forget_memory(home):
    """No sync runs first, so the hook's last offer is in its log alone."""
    _spread(home, _memory(STAGING))
    assert ask("Are totals rounded last, in to_cents?", cwd=home / "shop")
    return ["forget", _memory(STAGING), "--yes"]


def forget_session(home):
    _spread(home, _memory(STAGING))
    return ["forget", "--session", "day-1", "--yes"]


def restore(home):
    """The snapshot is older than a verdict, an export and an act of forgetting."""
    snapshot = Path(care.take_snapshot()["path"]).rename(home / "other.db")
    reject(instinct("floats"))
    export(str(home / "bundle.json"), everywhere=True)
    forget([_memory(STAGING)])
    return ["snapshot", "restore", snapshot]


def exporting(home):
    return ["export", "--all", "--output", home / "bundle.json"]


def sharing(home):
    return ["share", _memory(STAGING), _memory("Mondays")]


SCENES = {
    scene.prepare.__name__: scene
    for scene in (
        Scene(first_sync),
        Scene(later_sync),
        Scene(migration),
        Scene(bundle_import),
        Scene(database_import),
        Scene(forget_text, erased=HOST),
        Scene(forget_memory, erased=STAGING),
        Scene(forget_session, erased="day order 1"),
        Scene(restore, barred=STAGING),
        Scene(exporting),
        Scene(sharing),
    )
}
