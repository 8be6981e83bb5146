"""Choose the hints that bear on a prompt. Most prompts get none."""

from cms.context import hints
from cms.context.gate import Gate, Overlap
from cms.context.hints import Hint
from cms.context.items import hint_item
from cms.context.request import Scene
from cms.context.sieve import Sieve
from cms.text.prompts import typed_part
from cms.text.returning import returns_to
from cms.text.words import words

PROMPT_CHARS = 2000  # this and the next bound the hook's work
MAX_CANDIDATES = 50
MAX_ITEMS = 2
NEAR_BEST = 0.9
MAX_STATED = 3
NEAR_BEST_STATED = 0.7
SALIENCE_BOOST = 0.08  # for each step
PROOF_BOOST = 0.5
NEAR_MISSES = 5
REQUEST_WORDS = 4
OWN_SUBJECT_TOPICS = 3
UNKNOWN = "?"  # in place of a topic that leads to nothing: it may be a secret, but it counts
_BEFORE_A_REQUEST = frozenset(("and", "then", "please", "you", "also", "now"))
_ASSENT = frozenset("yes yeah yep sure do go proceed continue".split())
_POINTING = frozenset("it that this them those there same".split())


def answer_prompt(scene: Scene, sieve: Sieve) -> None:
    text = typed_part(scene.request.prompt)[:PROMPT_CHARS]
    if text.startswith("/"):  # a slash command's name is the client's word, not the user's
        text = text.partition(" ")[2]
    if (subject := returns_to(text)) is not None:
        from cms.context.standing import offer_task

        offer_task(scene, sieve, subject)
    gate = as_typed = Gate(text, scene.settings.strictness)
    overlaps = overlapping(scene, gate)
    if len(gate.topics) > 1 or not scene.request.earlier:
        scene.topics = [stem if stem in gate.counts else UNKNOWN for stem in gate.topics]
    # What was stated never takes the place of a command that was asked for, nor the reverse.
    stated = [pair for pair in overlaps if pair[0].type == "memory"]
    overlaps = [pair for pair in overlaps if pair[0].type != "memory"]
    for hint, why in _best(scene, gate, stated, MAX_STATED, NEAR_BEST_STATED):
        sieve.offer(hint_item(hint, scene.now, why))
    best = _best(scene, gate, overlaps)
    if not best and (other := _other_reading(scene, text, gate)):
        found = [pair for pair in overlapping(scene, other) if pair[0].type != "memory"]
        # It is a guess at what is meant, so only the plainest answers will do.
        best = _best(scene, other, [pair for pair in found if _is_plain(other, *pair)])
        if len(gate.topics) < OWN_SUBJECT_TOPICS:
            gate, overlaps = other, found
            gate.borrowed = True
    # When the best answer is known already, the second best is noise.
    for place, (hint, why) in enumerate(best):
        taken = sieve.offer(hint_item(hint, scene.now, why))
        if hint.kind == "recipe":
            _warn_of(scene, sieve, hint)
        if not taken and not place:
            break
    if any(hint.kind == "turn" for hint, _ in overlaps):
        from cms.context.precedents import offer_precedents

        offer_precedents(scene, sieve, gate, overlaps)
    if hints.has_documents(scene.db, scene.project):  # last, so that it takes no other's room
        from cms.context.pointers import offer_pointer

        offer_pointer(scene, sieve, as_typed)


def _is_plain(gate: Gate, hint: Hint, overlap: Overlap) -> bool:
    named = not set(hint.doing.split()).isdisjoint(overlap.weights)
    has_a_purpose = hint.purpose in ("test", "lint", "build", "run", "deploy") or hint.kind == "fix"
    return named and (has_a_purpose or len(overlap.weights) > max(1, len(gate.topics) / 2))


def _other_reading(scene: Scene, text: str, gate: Gate) -> Gate | None:
    """A request within a long prompt, or a short prompt together with what it points back to."""
    strictness, spoken = scene.settings.strictness, words(text)
    if len(gate.topics) >= OWN_SUBJECT_TOPICS:
        spoken = text.lower().split()
        for at, word in enumerate(spoken[1:], 1):
            if word in ("run", "rerun") and spoken[at - 1].strip(",") in _BEFORE_A_REQUEST:
                return Gate(" ".join(spoken[at : at + REQUEST_WORDS]), strictness)
        return None
    if {"no", "not", "t", "never", "thanks", "thank"}.intersection(spoken):
        return None
    assents = not _ASSENT.isdisjoint(spoken[:3])
    if assents and scene.proposal:
        return Gate(f"run {text} {scene.proposal}", strictness)
    if scene.request.earlier and (assents or (gate.topics and _POINTING.intersection(spoken))):
        return Gate(f"run {text}" if assents else text, strictness, scene.request.earlier)
    return None


def overlapping(scene: Scene, gate: Gate) -> list[tuple[Hint, Overlap]]:
    """The hints that share the most with the prompt."""
    cues = hints.cued(scene.db, scene.project, gate.topics)
    for _, _, stem in cues:
        gate.counts[stem] = gate.counts.get(stem, 0) + 1
    rarity = {stem: gate.rarity(stem) for stem in gate.counts}
    scores: dict[int, float] = {}
    for n, weight, stem in cues:
        scores[n] = scores.get(n, 0) + weight * rarity[stem]
    found = {
        n: Overlap() for n in sorted(scores, key=scores.__getitem__, reverse=True)[:MAX_CANDIDATES]
    }
    # A common word's list was cut short, and may lack the very hints that rarer words led to.
    cut = [stem for stem, count in gate.counts.items() if count >= hints.HINTS_PER_CUE]
    for n, weight, stem in cues + (hints.cues_of(scene.db, list(found), cut) if cut else []):
        if n in found:
            found[n].weights[stem] = weight / 100
    loaded = hints.load(scene.db, list(found))
    return [(hint, found[n]) for n, hint in loaded.items() if scene.admits(hint)]


def _best(
    scene: Scene,
    gate: Gate,
    overlaps: list[tuple[Hint, Overlap]],
    most: int = MAX_ITEMS,
    near: float = NEAR_BEST,
) -> list[tuple[Hint, str]]:
    ranked, missed = [], []
    for hint, overlap in overlaps:
        if hint.kind == "turn":
            continue
        similarity = gate.similarity(overlap)
        shares = f"it shares {', '.join(overlap.weights)} with the prompt ({similarity:.2f})"
        if objection := gate.objection(hint, overlap):
            missed.append((similarity, hint.id, hint.type, hint.text, f"{shares}, but {objection}"))
        else:
            boost = PROOF_BOOST * (1 - 1 / hint.sessions) + SALIENCE_BOOST * hint.salience
            ranked.append((similarity * (1 + boost), hint, shares))
    if scene.request.explain:
        scene.near_misses += [miss[1:] for miss in sorted(missed, reverse=True)[:NEAR_MISSES]]
    ranked.sort(key=lambda entry: (entry[0], entry[1].at, entry[1].key), reverse=True)
    return [(h, why) for score, h, why in ranked[:most] if score >= near * ranked[0][0]]


def _warn_of(scene: Scene, sieve: Sieve, recipe: Hint) -> None:
    """A command comes with what has to be run before it."""
    from cms.text import triggers

    for hint in hints.triggered(scene.db, scene.project, [triggers.on_run(recipe.program)]):
        if hint.active and hint.domain == "prerequisite" and hint.purpose == recipe.purpose:
            sieve.offer(hint_item(hint, scene.now, f"`{recipe.command}` has needed it"))
            return
