"""From what a person names to the tombstone that stands for it."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from cms.errors import NotAllowed
from cms.memory import records
from cms.memory.forgotten import texts_of, wording
from cms.memory.records import Memory
from cms.patterns.mining import family_sightings
from cms.patterns.weighing import Scales
from cms.service.erasing import documents, matching, rows, times
from cms.service.erasing.matching import LEDGER, LISTED, column, listed
from cms.store.identity import ids_of_project
from cms.store.ids import stable_id
from cms.store.tombstones import Tombstone, Tombstones, id_of_folder
from cms.text.strings import MARK
from cms.text.traces import Finder, folded, trace_of

FOREVER = 1 << 62
MAX_ROUNDS = 30
OPENING_PROMPTS = 3  # a client words a session's title from these


class Choice:
    """It only reads. With `blank`, what is chosen stays, without its text."""

    def __init__(self, db: sqlite3.Connection, stones: Tombstones, now: int, blank: bool) -> None:
        self.db, self.stones, self.now, self.blank = db, stones, now, blank
        self.stone = Tombstone()
        self.ids = self.stone.blank if blank else self.stone.gone
        self.memories: dict[str, Memory] = {}

    def add(self, table: str, n: int) -> None:
        if table == "memories":
            self._add_memory(next(records.select(self.db, "n = ?", n)))
        elif table == "sessions":
            whole = Tombstone()
            matching.add_sessions(self.db, whole, [n])
            if self.blank:
                whole = Tombstone(blank=whole.gone, titles=whole.titles, results=whole.results)
            self.stone.update(whole)
        elif table == "instincts":
            self._add_instinct(n)
        elif table in ("documents", "chunks"):
            self.ids.update(column(self.db, f"SELECT id FROM {table} WHERE n = ?", n))
        else:
            ids = column(self.db, f"SELECT id FROM {table} WHERE n = ?", n)
            self.ids.update(self._with_other_runs(ids))

    def add_project(self, project: int) -> None:
        until = times.end_of_project(self.db, project, self.now)
        # A snapshot from before a merge has its parts under their own ids.
        self.stone.projects |= dict.fromkeys(ids_of_project(self.db, project), until)
        held = "SELECT value FROM project_aliases WHERE project = ? AND kind = 'checkout'"
        folders = matching.column(self.db, held, project)
        self.stone.projects |= dict.fromkeys(map(id_of_folder, folders), until)
        matching.add_project(self.db, self.stone, project, FOREVER)
        self._note(list(records.select(self.db, "project = ?", project)))

    def add_text(self, text: str, project: int | None) -> None:
        trace = trace_of(self.stones.salt, text)
        holds = Finder(self.stones.salt, [trace])
        self.stone.update(matching.holding(self.db, holds, project))
        for n, id, path in self.db.execute("SELECT n, id, path FROM projects").fetchall():
            if n == project:
                self.stone.local_texts[f"{id} {trace}"] = self.now
            if project in (None, n) and holds(path):
                self.add_project(n)
        if project is None:
            self.stone.texts[trace] = times.end_of_statements(self.db, self.now)
        for memory in records.select(self.db, "?1 IS NULL OR project = ?1", project):
            if holds(*texts_of(memory)):
                self._note([memory])
            elif holds(*(change.text for change in memory.history)):
                self.stone.pasts[memory.id] = memory.at
        # An instinct may hold it in a form that no record has, as with white space evened out.
        with self.trial(replace(self.stone, texts={})):  # its rows are named: no second search
            here = "SELECT id, text FROM instincts WHERE ?1 IS NULL OR project = ?1"
            ids = [id for id, words in self.db.execute(here, (project,)) if holds(words)]
        for n in column(self.db, f"SELECT n FROM instincts WHERE id IN {LISTED}", listed(ids)):
            self._add_instinct(n)

    def tombstone(self) -> Tombstone:
        """With what leans on the chosen rows, and would not go by itself."""
        among = listed(self.ids)
        documents.note_sentences(self.db, self.stones, self.stone, self.now)
        started = f"SELECT task FROM calls WHERE task IS NOT NULL AND id IN {LISTED}"
        self.stone.results.update(map(stable_id, column(self.db, started, among)))
        prompts = self.db.execute(
            f"""SELECT id, at, origin FROM observations
                WHERE kind IN ('prompt', 'plan') AND id IN {LISTED}""",
            (among,),
        )
        earliest: dict[tuple[int, str], int] = {}
        for id, at, origin in prompts.fetchall():
            for n, session in self.db.execute(
                """SELECT sessions.n, id FROM origins JOIN sessions ON sessions.n = session
                   WHERE origins.n IN (SELECT ? UNION SELECT origin FROM copies WHERE id = ?)""",
                (origin, id),
            ):
                earliest[n, session] = min(at, earliest.get((n, session), at))
        self.stone.touched.update(
            {stable_id(id) for _, id in earliest} - self.stone.sessions.keys()
        )
        before = """SELECT count(*) FROM origins JOIN observations ON origin = origins.n
                    WHERE session = ? AND kind IN ('prompt', 'plan') AND at < ?"""
        for (n, _), at in earliest.items():
            if column(self.db, before, n, at)[0] < OPENING_PROMPTS:
                matching.add_titles(self.db, self.stone, [n])
        return self.stone

    @contextmanager
    def trial(self, stone: Tombstone) -> Iterator[rows.Erased]:
        """The database as it would be, until the block ends."""
        alone = Tombstones(self.stones.salt)
        alone.include(stone)
        self.db.execute("BEGIN IMMEDIATE")
        try:
            yield rows.erase(self.db, alone)
        finally:
            self.db.rollback()

    def _with_other_runs(self, ids: list[str]) -> list[str]:
        """A command hit stands for every run of that line in its project."""
        return ids + column(
            self.db,
            f"""SELECT other.id FROM runs JOIN runs AS other USING (key)
                WHERE runs.id IN {LISTED} AND other.project IS runs.project
                AND runs.command != ?""",
            listed(ids),
            MARK,
        )

    def _add_memory(self, memory: Memory) -> None:
        """With its parts, and those of its kin that hold its text."""
        self.stone.wordings[wording(self.stones, memory.text)] = self.now
        self._note([memory])
        words = folded(memory.text)
        for other in records.select(
            self.db,
            """id IN (?2, ?3) OR ?1 IN (replaces, superseded_by)
               OR (project = ?4 AND fingerprint = ?5)""",
            *(memory.id, memory.replaces, memory.superseded_by),
            *(memory.project, records.fingerprint(memory.text)),
        ):
            if other.id in self.memories or memory.text == MARK:
                continue
            if words in folded(other.text):
                self._add_memory(other)
            elif any(words in folded(change.text) for change in other.history):
                self.stone.pasts[other.id] = other.at

    def _note(self, memories: list[Memory]) -> None:
        for memory in memories:
            if memory.id in self.memories:
                continue
            self.memories[memory.id] = memory
            self.ids.add(memory.id)
            if memory.source.startswith("file:"):  # another import would give it another id
                self.stone.wordings[wording(self.stones, memory.text)] = self.now
            self._note(records.parts_of(self.db, memory.id))

    def _add_instinct(self, n: int) -> None:
        """With the records that it quotes, until the rest no longer amount to it."""
        row = self.db.execute("SELECT * FROM instincts WHERE n = ?", (n,)).fetchone()
        aliases = column(
            self.db, "SELECT alias FROM instinct_aliases WHERE instinct = ?", row["id"]
        )
        names = {row["id"], *aliases}
        self.ids.update(names, [row["anchor"]])
        for text in column(self.db, "SELECT text FROM hints WHERE key = ?", row["id"]):
            self.stone.wordings[wording(self.stones, text)] = self.now
        if row["kind"] == "place" or row["text"] == MARK:  # a place quotes nothing
            return
        found = column(self.db, "SELECT source FROM pattern_evidence WHERE pattern = ?", row["id"])
        found += self._evidence(row["family"], names)
        quoted: set[str] = set()
        for _ in range(MAX_ROUNDS):
            quoted.update(self._with_other_runs(found) if row["kind"] == "recipe" else found)
            with self.trial(Tombstone(gone=set(quoted))):
                found = self._evidence(row["family"], names)
            if quoted.issuperset(found):
                break
        for table in LEDGER:
            self.ids.update(
                column(self.db, f"SELECT id FROM {table} WHERE id IN {LISTED}", listed(quoted))
            )

    def _evidence(self, family: int, names: set[str]) -> list[str]:
        miner, sightings = family_sightings(self.db, family)
        beliefs = list(miner.conclude(sightings)) if miner else []
        return [
            sighting.source
            for each in Scales(self.db, as_mined=True).weigh(beliefs)
            if not names.isdisjoint((each.id, *each.aliases))
            for sighting in each.belief.evidence
        ]


def refuse_an_agent(choice: Choice) -> None:
    for memory in choice.memories.values():
        if memory.is_a_persons_word:
            raise NotAllowed(
                f"{memory.id[:8]} is a person's word, so only a person may take it away. "
                "Ask the user to run the command in a terminal of their own."
            )
