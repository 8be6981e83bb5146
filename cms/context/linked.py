"""Offer the few memories that are one link away from what a prompt names, or was answered with.

The hook can call this: it imports little, and every lookup is bounded.
"""

from cms.context import hints
from cms.context.hints import Hint
from cms.context.items import hint_item
from cms.context.request import Scene
from cms.context.sieve import Sieve
from cms.memory.graph.keys import folded, word_of
from cms.text import triggers
from cms.text.prompts import typed_part

PROMPT_CHARS = 2000
MAX_NAMES = 8  # of each sort in a prompt
MAX_PHRASE_WORDS = 150
MAX_ROWS = 40  # for one lookup
MAX_LINKED = 2
_AROUND = "`'\"“”‘’()[]{}<>,;:!?*@"
_MENTIONS = f"""SELECT name, path, hints.n FROM mentions CROSS JOIN hints
    ON {hints.key_is_of("item")}
    WHERE mentions.project = ? AND active AND hints.type != 'document' AND {{}} LIMIT {MAX_ROWS}"""

Leads = dict[int, str]  # hints by number, each with the name that led to it


def follow_links(scene: Scene, sieve: Sieve) -> None:
    if not scene.project:
        return
    text = typed_part(scene.request.prompt)[:PROMPT_CHARS]
    tokens = [each.strip(_AROUND).rstrip(".").strip(_AROUND) for each in text.split()]
    tokens = [token.removesuffix("'s").removesuffix("’s") for token in tokens]
    by_prompt = _from_files(scene, tokens) | _from_symbols(scene, tokens)
    reasons = {
        n: f"it is linked to {name}, which the prompt names" for n, name in by_prompt.items()
    }
    for n, name in _from_chosen(scene, sieve).items():
        reasons.setdefault(n, f"it is linked to {name}, which another line names")
    found = [
        (n in by_prompt, hint, reasons[n])
        for n, hint in hints.load(scene.db, list(reasons)).items()
        if _is_advice(hint) and scene.admits(hint) and hint.key not in scene.said
    ]
    found.sort(key=lambda each: (each[0], each[1].salience, each[1].at), reverse=True)
    items = [hint_item(hint, scene.now, why) for _, hint, why in found[: 2 * MAX_LINKED]]
    sieve.offer_some(items, MAX_LINKED)


def _is_advice(hint: Hint) -> bool:
    """Plans and logs name many files in passing, and have their own ways in."""
    return hint.kind not in ("task", "work_session", "summary", "objective", "message")


def _rows(scene: Scene, condition: str, *values: str) -> list[tuple[str, str, int]]:
    return scene.db.execute(_MENTIONS.format(condition), (scene.project, *values)).fetchall()


def _from_symbols(scene: Scene, tokens: list[str]) -> Leads:
    """A name counts if it is written as code, or is a type's and has several words."""
    coded = [each for each in tokens if _is_code(each) and "/" not in each][:MAX_NAMES]
    written = {word_of("symbol", each): each for each in coded}
    plain = tokens[:MAX_PHRASE_WORDS]
    runs = (plain[at : at + size] for size in (2, 3) for at in range(len(plain) - size + 1))
    phrases = {folded(" ".join(run)): len(run) for run in runs if all(map(str.isalpha, run))}
    if not (words := [*written, *phrases]):
        return {}
    found: dict[str, list[tuple[str, str, int]]] = {}
    for row in _rows(
        scene, f"+mentions.type = 'symbol' AND word IN ({','.join('?' * len(words))})", *words
    ):
        word, bare = word_of("symbol", row[0]), row[0].rpartition(".")[2]
        if word in written:
            scope = written[word].rpartition(".")[0]
            is_meant = not scope or row[0] == written[word] or f"{scope}." in row[1]
        else:
            is_meant = bare[0].isupper() and not bare.isupper() and _is_code(bare)
        if is_meant:
            found.setdefault(word, []).append(row)
    # Namesakes in several classes leave it open which one is meant.
    sure = (rows for rows in found.values() if len({name for name, _, _ in rows}) == 1)
    return {n: name for rows in sure for name, _, n in rows}


def _is_code(token: str) -> bool:
    inner = token.strip("_.")[1:]
    return "_" in inner or "." in inner or (not token.isupper() and inner != inner.lower())


def _from_files(scene: Scene, tokens: list[str]) -> Leads:
    places = (
        each.partition(":")[0].removeprefix(f"{scene.root}/").removeprefix("./") for each in tokens
    )
    written = [each for each in places if "." in each[1:-1] or "/" in each[1:]][:MAX_NAMES]
    if not written:
        return {}
    from cms.code.index import records
    from cms.code.index.lookups import Lookups

    found: Leads = {}
    index = Lookups(records.open_index(scene.root) if scene.root else None)
    try:
        for name in written:
            paths = index.ending_with(name)
            if not paths:  # without a tree, or by the name that it had then
                rows = _rows(scene, "+mentions.type = 'file' AND word = ?", word_of("file", name))
                paths = list({path for _, path, _ in rows if f"/{path}".endswith(f"/{name}")})
            if len(paths) <= 1 or name in paths:
                found |= _on_file(scene, paths[0] if len(paths) == 1 else name)
    finally:
        index.close()
    return found


def _on_file(scene: Scene, path: str) -> Leads:
    names = [path, *scene.former_names(path)]
    mentioning = [n for name in names for _, _, n in _rows(scene, "path = ?", name)]
    anchored = hints.cued(scene.db, scene.project, [triggers.on_path(path)], MAX_ROWS)
    return dict.fromkeys([*mentioning, *(n for n, _, _ in anchored)], path)


def _from_chosen(scene: Scene, sieve: Sieve) -> Leads:
    """What speaks of a chosen line's command or of the line itself, and what that line cites."""
    found: Leads = {}
    for item in sieve.chosen[:MAX_NAMES]:
        for name in filter(None, (item.command, item.id)):
            found |= {n: name for _, _, n in _rows(scene, "word = ?", name)}
        cited = scene.db.execute(
            f"""SELECT n FROM mentions CROSS JOIN hints ON {hints.key_is_of("name")}
                WHERE item = ? AND mentions.type = 'memory' AND hints.project IN (0, ?)
                LIMIT {MAX_ROWS}""",
            (item.id, scene.project),
        )
        found |= {n: item.id for (n,) in cited}
    return found
