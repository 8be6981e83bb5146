"""Precompute what the hook looks up: a hint for each belief that may be offered, and its cues."""

import math
import sqlite3
from collections import defaultdict
from functools import lru_cache

from cms.beliefs import lifecycle
from cms.context.hints import COLUMNS, Hint
from cms.patterns import VERSION
from cms.patterns.miner import Offer
from cms.patterns.session import Session
from cms.patterns.weighing import Weighed
from cms.store.database import insert_rows
from cms.store.ids import stable_key
from cms.text import triggers
from cms.text.stems import stems
from cms.text.strings import one_line
from cms.text.topics import topic_words

MAX_CUES = 24
MIN_CUE = 10
OPENED_FILES = 60
REQUEST_CAP = 200
PROPOSAL_CHARS = 240
_SOURCE_TYPES = {"recipe": "command", "turn": "observation", "files": "call"}
_INSERT = f"REPLACE INTO hints (family, digest, {COLUMNS}) VALUES ({{}})"

_topic_words = lru_cache(maxsize=4096)(topic_words)


def is_offered(weighed: Weighed) -> bool:
    offer = weighed.belief.offer
    unproven = weighed.status == "candidate" and offer is not None and offer.when_unproven
    return unproven or (weighed.status == "active" and bool(offer or weighed.decision))


def publish(db: sqlite3.Connection, families: dict[int, list[Weighed]]) -> None:
    fresh = []
    for family, weighed in families.items():
        stored = db.execute("SELECT digest, n FROM hints WHERE family = ?", (family,))
        outdated = dict(map(tuple, stored))
        for each in filter(is_offered, weighed):
            offer = _offer(each)
            row = _row(each, offer)
            digest = stable_key(repr((VERSION, row, offer)))
            if outdated.pop(digest, None) is None:
                fresh.append((family, digest, each, offer, row))
        db.executemany("DELETE FROM hints WHERE n = ?", [(n,) for n in outdated.values()])
    # Stemming is fast only for many words at once.
    texts = (text for *_, offer, _ in fresh for text in (offer.doing, *dict(offer.about)))
    stem_of = stems({word for text in texts for word in _topic_words(text)})
    cues = []
    for family, digest, each, offer, row in fresh:
        row["doing"] = " ".join(stem_of[word] for word in _topic_words(offer.doing))
        values = (family, digest, *row.values())
        hint = db.execute(_INSERT.format(",".join("?" * len(values))), values).lastrowid
        weights = _word_cues(offer, stem_of) | _event_cues(each, offer)
        cues += [(each.project, stem, weight, hint) for stem, weight in weights.items()]
        cues += [(project, triggers.OVERRULED, 100, hint) for project in set(offer.except_in)]
    insert_rows(db, "INSERT INTO cues VALUES {}", sorted(cues))


def hint_of(weighed: Weighed) -> Hint:
    return Hint(tuple(_row(weighed, _offer(weighed)).values()))


def _offer(weighed: Weighed) -> Offer:
    """What a person confirmed can always be found by its words."""
    offer = weighed.belief.offer or Offer()
    if weighed.decision and not offer.about and not offer.triggers:
        return Offer([(weighed.belief.text, 1)])
    return offer


def _row(weighed: Weighed, offer: Offer) -> dict[str, object]:
    """In the order of COLUMNS."""
    belief, active = weighed.belief, weighed.status == "active"
    favouring = weighed.favouring or weighed.votes
    # A command that passed once is a fact about that run, and no instinct yet.
    is_instinct = belief.listed and (active or belief.kind != "recipe")
    return {
        "key": weighed.id,
        "project": weighed.project,
        "kind": belief.kind,
        "type": "instinct" if is_instinct else _SOURCE_TYPES[belief.kind],
        "id": weighed.id if is_instinct else favouring[-1].source,
        "domain": belief.domain,
        "text": belief.text,
        "line": offer.line,
        "command": offer.command,
        "folder": offer.folder,
        "purpose": offer.purpose,
        "program": offer.program,
        "avoid": offer.avoid,
        "doing": offer.doing,
        "files": "\n".join(f"{weight} {path}" for path, weight in offer.files.items()),
        "active": active,
        "passed": any(vote.signal != lifecycle.SEEN for vote in favouring),
        "confidence": weighed.confidence,
        "sessions": len(favouring),
        "at": weighed.held_at,
    }


def _word_cues(offer: Offer, stem_of: dict[str, str]) -> dict[str, int]:
    """The heaviest stems, scaled so that every hint's vector has the same length: 100."""
    weights: dict[str, float] = defaultdict(float)
    for text, weight in offer.about:
        for stem in dict.fromkeys(map(stem_of.__getitem__, _topic_words(text))):
            weights[stem] = min(weights[stem] + weight, max(weights[stem], weight, 1))
    heaviest = sorted(weights.items(), key=lambda pair: -pair[1])[:MAX_CUES]
    length = math.hypot(*(weight for _, weight in heaviest))
    scaled = {stem: round(100 * weight / length) for stem, weight in heaviest}
    return {stem: weight for stem, weight in scaled.items() if weight >= MIN_CUE}


def _event_cues(weighed: Weighed, offer: Offer) -> dict[str, int]:
    """Weighted by confidence, so that a bounded lookup finds the best."""
    cues = dict.fromkeys(offer.triggers, max(round(100 * weighed.confidence), 1))
    if weighed.status != "active":
        cues.pop(triggers.BRIEFING, None)
    if offer.avoid and weighed.belief.kind == "fix":
        cues[triggers.on_run(triggers.program_of(offer.avoid))] = round(100 * weighed.confidence)
    return cues


def publish_situation(db: sqlite3.Connection, session: Session) -> None:
    touches = sorted(
        (t for t in (*session.reads, *session.edits) if not t.agent), key=lambda t: -t.at
    )
    opened = list(dict.fromkeys(touch.path for touch in touches))[:OPENED_FILES]
    spoken = [said for said in session.said if not said.agent]
    requests = {turn.id for turn in session.turns[-1:]}
    request = next((said.text for said in reversed(spoken) if said.id in requests), "")
    last = next((said for said in reversed(spoken) if said.kind in ("reply", "prompt")), None)
    ending = last.text.rstrip()[-PROPOSAL_CHARS:] if last and last.kind == "reply" else ""
    question = ending.rpartition("\n")[2].rpartition(". ")[2] if ending.endswith("?") else ""
    db.execute(
        "REPLACE INTO situations VALUES (?, ?, ?, ?, ?)",
        (session.id, session.project, "\n".join(opened), one_line(request, REQUEST_CAP), question),
    )
