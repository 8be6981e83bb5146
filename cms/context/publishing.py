"""Precompute what the hook looks up: a hint for each mined belief that may be offered."""

import sqlite3

from cms.beliefs import lifecycle
from cms.context.cueing import Draft, as_hint, write_hints
from cms.context.hints import Hint
from cms.patterns import VERSION
from cms.patterns.miner import Offer
from cms.patterns.weighing import Weighed
from cms.store.ids import stable_key
from cms.text import triggers

_SOURCE_TYPES = {"recipe": "command", "turn": "observation", "files": "call"}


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
                events = _event_cues(each, offer)
                changed[each.id] = Draft(family, digest, row, offer.about, events, offer.except_in)
        db.executemany("DELETE FROM hints WHERE n = ?", [(n,) for n in outdated.values()])
    write_hints(db, list(changed.values()))


def hint_of(weighed: Weighed) -> Hint:
    return as_hint(_row(weighed, _offer(weighed)))


def _offer(weighed: Weighed) -> Offer:
    """What a person confirmed can always be found by its words."""
    offer = weighed.belief.offer or Offer()
    if weighed.decision and not offer.about and not offer.triggers:
        return Offer([(weighed.belief.text, 1)])
    return offer


def _row(weighed: Weighed, offer: Offer) -> dict[str, object]:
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


def _event_cues(weighed: Weighed, offer: Offer) -> dict[str, int]:
    """Weighted by confidence, so that a bounded lookup finds the best."""
    checked = [triggers.CLAIMS] if weighed.status == "active" and weighed.claims else []
    cues = dict.fromkeys(offer.triggers + checked, max(round(100 * weighed.confidence), 1))
    if (weight := cues.pop(triggers.BRIEFING, 0)) and weighed.status == "active":
        cues[triggers.in_briefing(weighed.belief.kind)] = weight
    return cues
