"""The answer in full, for a prompt that starts with `cms:`. It errs towards saying more."""

import copy

from cms import clock
from cms.code.guard.entries import EXCLUDE
from cms.code.guard.places import Site, below
from cms.code.guard.rules import Rules
from cms.context.gate import Gate
from cms.context.hints import Hint
from cms.context.items import Item, hint_item, room
from cms.context.relevance import PROMPT_CHARS, overlapping
from cms.context.request import Scene
from cms.context.sieve import Sieve
from cms.search import engine
from cms.search.kinds import Kind
from cms.search.passages import OBSERVATION_KINDS
from cms.search.snippets import snippet
from cms.store.checkouts import real
from cms.store.packing import unpacked
from cms.text.prompts import consulted
from cms.text.stems import stems
from cms.text.strings import one_line
from cms.text.topics import topic_words

ROOM_FACTOR = 3  # times max_chars
MAX_RULES = 12
REASON_CHARS = 120
MAX_FURTHER = 8
ENOUGH_WORDS = 4
MAX_QUOTES = 3
QUOTES_JUDGED = 20
QUOTE_CHARS = 240
REPLY_CHARS = 200  # a shorter one only announces the next tool call
_SPEECH = frozenset((Kind.PROMPT, Kind.REPLY))  # a tool's output never gives advice
# It led to a belief that has been put aside, or a program wrote it in the user's place.
_IS_UNFIT = """SELECT 1 FROM sessions WHERE id = ?2 AND (?3 AND entrypoint LIKE 'sdk%' OR EXISTS (
    SELECT 1 FROM pattern_evidence JOIN instincts ON instincts.id = pattern
    WHERE session = sessions.n AND source = ?1 AND status NOT IN ('active', 'candidate')))"""


def begin(scene: Scene, sieve: Sieve) -> None:
    """Widen the room and the gate, let all be said again, and put the guard's rules first."""
    usual, scene.settings = scene.settings, copy.copy(scene.settings)
    scene.settings.strictness = "loose"
    scene.settings.max_chars *= ROOM_FACTOR
    sieve.room += room(scene.settings.max_chars) - room(usual.max_chars)
    scene.said = {key for item in sieve.chosen for key in item.said_keys()}
    scene.in_full = True
    for item in _rules(scene):
        sieve.offer(item)


def finish(scene: Scene, sieve: Sieve) -> None:
    """After the usual answer: what is less sure to help, and what was said on the subject."""
    gate = Gate(scene.request.prompt[:PROMPT_CHARS], "loose")
    sieve.offer_some(_further(scene, gate), MAX_FURTHER)
    sieve.offer_some(_quotes(scene, gate), MAX_QUOTES)
    if all(item.type == "rule" for item in sieve.chosen):
        sieve.offer(Item("consulted", "notice", "", "Nothing that cms knows here bears on this."))


def _rules(scene: Scene) -> list[Item]:
    root = real(scene.root or scene.request.folders[0])
    site, everywhere = Site(root), Rules().all
    rules = [rule for rule in everywhere if site.has(rule) or below(rule.root, root) is not None]
    prompt = scene.request.prompt
    rules.sort(key=lambda rule: rule.path.rpartition("/")[2] not in prompt)
    items = []
    for rule in rules[:MAX_RULES]:
        name, deed = (
            ("Excluded", "read or change") if rule.kind == EXCLUDE else ("Protected", "change")
        )
        places = ", ".join((rule.shown_path(), *rule.moved_to))
        text = (
            f'{name}: {places} ("{one_line(rule.reason, REASON_CHARS)}"). '
            f"The user wants you to stop and ask before you {deed} it"
        )
        items.append(Item(f"rule:{rule.id}", "rule", "", text, "the guard holds it"))
    if left := len(rules) - len(items):
        items.append(Item("rules", "rule", "", f"`cms guard list` has {left} more rules"))
    return items


def _further(scene: Scene, gate: Gate) -> list[Item]:
    ranked = [
        (gate.similarity(overlap), hint, ", ".join(overlap.weights))
        for hint, overlap in overlapping(scene, gate)
        if hint.key not in scene.said and _bears_on(gate, hint, set(overlap.weights))
    ]
    ranked.sort(key=lambda e: (e[1].type == "memory", e[0], e[1].at, e[1].key), reverse=True)
    return [
        hint_item(hint, scene.now, f"it shares {shared} with the prompt ({score:.2f})")
        for score, hint, shared in ranked
    ]


def _bears_on(gate: Gate, hint: Hint, shared: set[str]) -> bool:
    """What was stated needs one word of the subject, and what was overheard most of them."""
    subject = set(gate.topics) - gate.routine or set(gate.topics)
    if hint.type in ("memory", "document"):
        return not subject.isdisjoint(shared)
    is_unproven_command = hint.kind == "recipe" and not hint.active
    return hint.kind != "turn" and not is_unproven_command and _is_most(shared, subject)


def _is_most(shared: set[str], subject: set[str]) -> bool:
    return len(shared & subject) >= min(2 * len(subject) / 3, ENOUGH_WORDS)


def _quotes(scene: Scene, gate: Gate) -> list[Item]:
    subject = set(gate.topics) - gate.routine
    if not (subject and scene.project):
        return []
    scene.db.create_function("unpacked", 1, unpacked)
    filters = engine.Filters(project=scene.project, kinds=_SPEECH)
    hits, query = engine.search(scene.db, gate.prompt, filters, QUOTES_JUDGED, scene.now)
    items: dict[str | None, Item] = {}  # one for each session
    quoted = set()
    for hit in hits:
        quote = "".join(part for part, _ in snippet(hit.text, query.marked, QUOTE_CHARS))
        is_users = OBSERVATION_KINDS[hit.kind or ""] == Kind.PROMPT
        if hit.session == scene.request.session or not (is_users or len(hit.text) >= REPLY_CHARS):
            continue
        if consulted(hit.text) is not None:  # a question to cms tells nothing
            continue
        if scene.db.execute(_IS_UNFIT, (hit.id, hit.session, is_users)).fetchone():
            continue
        if _is_most(set(stems(topic_words(quote)).values()), subject) and quote not in quoted:
            quoted.add(quote)
            who = "The user" if is_users else "An agent"
            text = f'{who} said {clock.ago(hit.at, scene.now)}, unchecked: "{quote}"'
            item = Item(f"quote:{hit.id}", "observation", hit.id, text, "a search finds it")
            items.setdefault(hit.session, item)
    return list(items.values())
