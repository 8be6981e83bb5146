"""Precompute what the hook looks up: a hint for each belief that may be offered, and its cues."""

import math
import sqlite3
from collections import defaultdict
from functools import lru_cache, partial

from cms.beliefs import lifecycle
from cms.context.hints import COLUMNS, Hint
from cms.patterns import VERSION
from cms.patterns.miner import Offer
from cms.patterns.weighing import Weighed
from cms.store.database import insert_rows
from cms.store.ids import stable_key
from cms.text import triggers
from cms.text.stems import stems
from cms.text.topics import topic_words

MAX_CUES = 24
MIN_CUE = 10
_SOURCE_TYPES = {"recipe": "command", "turn": "observation", "files": "call"}
_INSERT = f"REPLACE INTO hints (family, digest, {COLUMNS}) VALUES ({{}})"

_topic_words = lru_cache(maxsize=4096)(partial(topic_words, negated=True))


def is_offered(weighed: Weighed) -> bool:
    offer = weighed.belief.offer
    unproven = weighed.status == "candidate" and offer is not None and offer.when_unproven
    return unproven or (weighed.status == "active" and bool(offer or weighed.decision))


def publish(db: sqlite3.Connection, families: dict[int, list[Weighed]]) -> None:
    changed = {}
    for family, weighed in families.items():
        concluded = {each.id for each in weighed}
        stored = db.execute(
            """SELECT digest, hints.n, key, decision FROM hints
               LEFT JOIN instincts ON instincts.id = key WHERE hints.family = ?""",
            (family,),
        )
        # A confirmed instinct may outlive its belief: see cms/patterns/instincts.py.
        outdated = {d: n for d, n, key, decision in stored if key in concluded or not decision}
        for each in filter(is_offered, weighed):
            offer = _offer(each)
            row = _row(each, offer)
            digest = stable_key(repr((VERSION, *row.values(), *vars(offer).values())))
            if outdated.pop(digest, None) is None:
                changed[each.id] = (family, digest, each, offer, row)
        db.executemany("DELETE FROM hints WHERE n = ?", [(n,) for n in outdated.values()])
    fresh = changed.values()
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
        "text": offer.text or belief.text,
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
        "claims": weighed.claims,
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
    checked = [triggers.CLAIMS] if weighed.status == "active" and weighed.claims else []
    cues = dict.fromkeys(offer.triggers + checked, max(round(100 * weighed.confidence), 1))
    if (weight := cues.pop(triggers.BRIEFING, 0)) and weighed.status == "active":
        cues[triggers.in_briefing(weighed.belief.kind)] = weight
    return cues
