"""Where earlier requests like this one led: the files that they changed, the commands they ran."""

from cms.context import hints
from cms.context.gate import Gate, Overlap
from cms.context.hints import Hint
from cms.context.items import hint_item, worded
from cms.context.request import Scene
from cms.context.sieve import Sieve
from cms.text import triggers

SAME_TASK = 0.55  # a likeness that speaks for itself
SAME_TASK_TOPICS = 3
RELATED = 0.3  # enough, in a session that is at work on the same files
MAX_COMMANDS = 4
OPENED_FILES = 12
MAX_FILES = 8
# The log odds that a session will change a file, and what raises them.
BASE_ODDS = -4.8
PER_SHARE = 7.5  # of recent sessions that changed it
PER_LIKENESS = 3.6  # of the closest request that led to it
PER_NAME = 1.6  # the share of its name's words that are in the prompt
PER_COMPANY = 2.6  # how often it changed with the files that the session has opened
SAME_TASK_CHANCE = 0.5
MIN_CHANCE = 0.025
MIN_EXPECTED = 0.38  # the sum of the chances


def offer_precedents(
    scene: Scene, sieve: Sieve, gate: Gate, overlaps: list[tuple[Hint, Overlap]]
) -> None:
    subject = [stem for stem in gate.topics if stem not in gate.routine]
    rarity = {stem: gate.rarity(stem) for stem in gate.topics}
    length = sum(rarity[stem] ** 2 for stem in subject) ** 0.5 * gate.demand or 1
    turns = [(hint, overlap) for hint, overlap in overlaps if hint.kind == "turn"]
    ranked = [
        (sum(weight * rarity[stem] for stem, weight in each.weights.items()) / length, hint, each)
        for hint, each in turns
    ]
    likeness, closest, overlap = max(ranked, key=lambda entry: (entry[0], entry[1].at))
    shared = len(overlap.weights)
    same_task = (
        likeness >= SAME_TASK
        and shared >= min(SAME_TASK_TOPICS, max(len(subject), 2))
        and not gate.borrowed
    )
    why = f"an earlier request shares {', '.join(overlap.weights)} with the prompt ({likeness:.2f})"
    if same_task:
        ran = hints.triggered(scene.db, scene.project, [triggers.on_turn(closest.id)])
        named = {hint.key for hint, each in overlaps if len(each.weights) > 1}
        # Checks follow any work, so they say nothing of this request.
        ran = [hint for hint in ran if hint.purpose not in ("test", "lint", "build")]
        ran = [hint for hint in ran if gate.requested and (hint.key in named or hint.active)]
        sieve.offer_some([hint_item(hint, scene.now, why) for hint in ran], MAX_COMMANDS)
    if not same_task and not (likeness >= RELATED and shared > 1 and scene.opened):
        return
    chances = _chances(scene, gate, [(score, hint) for score, hint, _ in ranked])
    if same_task:
        chances |= {
            path: max(chances[path], weight * SAME_TASK_CHANCE)
            for path, weight in closest.weighted_files().items()
        }
    if not scene.opened:  # the session may yet turn out to be about anything
        close = [hint.weighted_files() for score, hint, _ in ranked if score >= RELATED]
        chances = {path: chances[path] for files in close for path in files}
    prompt = gate.prompt
    new = [p for p in chances if not scene.knows_file(p) and p.rpartition("/")[2] not in prompt]
    likeliest = sorted(new, key=chances.__getitem__, reverse=True)[:MAX_FILES]
    likeliest = [path for path in likeliest if chances[path] >= MIN_CHANCE]
    if sum(map(chances.__getitem__, likeliest)) < MIN_EXPECTED * gate.demand:
        return
    if paths := [p for p in scene.present(likeliest, MAX_FILES) if not scene.knows_file(p)]:
        item = worded(closest, f"Similar work led to: {', '.join(paths)}", why)
        item.files = paths
        sieve.offer(item)


def _chances(scene: Scene, gate: Gate, turns: list[tuple[float, Hint]]) -> dict[str, float]:
    odds: dict[str, float] = {}
    for likeness, hint in turns:
        for path, weight in hint.weighted_files().items():
            odds[path] = max(odds.get(path, 0), PER_LIKENESS * likeness * weight)
    for hint in hints.triggered(scene.db, scene.project, [triggers.BUSY_FILES]):
        for path, share in hint.weighted_files().items():
            odds[path] = odds.get(path, 0) + PER_SHARE * share
    for path, share in _company(scene).items():
        odds[path] = odds.get(path, 0) + PER_COMPANY * share
    stems = tuple(gate.counts)
    for path in odds:
        name = path.rpartition("/")[2].partition(".")[0].lower().replace("-", "_").split("_")
        named = sum(part.startswith(stems) for part in name)
        odds[path] += PER_NAME * named / len(name)
    return {path: 1 / (1 + 2.718 ** -(BASE_ODDS + value)) for path, value in odds.items()}


def _company(scene: Scene) -> dict[str, float]:
    opened = scene.opened[:OPENED_FILES]
    sums: dict[str, float] = {}
    total = 1.0
    for hint in hints.triggered(
        scene.db, scene.project, list(map(triggers.edited_in_turn, opened)), 8
    ):
        changed = [path for path, weight in hint.weighted_files().items() if weight == 1]
        overlap = len(set(changed).intersection(opened)) / (len(changed) * len(opened)) ** 0.5
        total += overlap
        for path in changed:
            sums[path] = sums.get(path, 0) + overlap
    return {path: value / total for path, value in sums.items()}
