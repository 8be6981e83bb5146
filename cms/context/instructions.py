"""What the agent is told anyway, by CLAUDE.md, its kin and the auto-memory index."""

import os

from cms import paths
from cms.context.hints import Hint
from cms.context.items import SHORT_ID
from cms.store.checkouts import find_checkout, lineage, spelling
from cms.text.dead_ends import literal_words
from cms.text.strings import decoded

MAX_BYTES = 1 << 18  # of each file; the client warns of a far smaller one
MAX_FILES = 24
# The client loads no more of the auto-memory index than this.
INDEX_LINES = 200
INDEX_BYTES = 25_000
SAID_SHARE = 0.8  # of a line's topics
NAMES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_NEGATIONS = frozenset(("never", "not", "t", "dont", "no", "avoid", "stop"))
_FRAMING = frozenset(("user", "said", "says", "decided", "asked"))
_STEM_CHARS = 5


class Instructions:
    def __init__(self, folders: list[str], client: str) -> None:
        """Each client reads files of its own."""
        self.texts: dict[str, str] = {}
        self._imports = client != "codex"
        places = dict.fromkeys(above for f in folders for above in lineage(spelling(f)))
        if client == "codex":
            for folder in (paths.codex_folder(), *places):
                if not self._add(f"{folder}/AGENTS.override.md"):
                    self._add(f"{folder}/AGENTS.md")
        elif client == "gemini":
            for folder in (paths.gemini_folder(), *places):
                self._add(f"{folder}/GEMINI.md")
        else:
            self._add(os.path.join(paths.claude_folder(), "CLAUDE.md"))
            for folder in places:
                if not [name for name in NAMES if self._add(f"{folder}/{name}")]:
                    self._add(f"{folder}/AGENTS.md")  # the client reads it only in their absence
            if folders:
                self._add_index(folders[-1])

    def _add_index(self, folder: str) -> None:
        """The other auto-memory files are read only when the agent thinks of them."""
        if os.environ.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "").lower() in ("1", "true"):
            return
        checkout = find_checkout(folder)
        notes = paths.auto_memory(checkout.main_root() if checkout else folder)
        path = os.path.join(notes, "MEMORY.md")
        if (text := read_start(path, INDEX_BYTES)) is not None:
            self.texts[path] = "\n".join(text.splitlines()[:INDEX_LINES])

    def _add(self, path: str) -> bool:
        """With the files that it imports by `@path`."""
        path = os.path.normpath(path)
        if path in self.texts or len(self.texts) >= MAX_FILES:
            return path in self.texts
        if (text := read_start(path)) is None:
            return False
        self.texts[path] = _without_usage(text)
        for word in text.split() if self._imports and "@" in text else ():
            if word.startswith("@") and word.rstrip(".,)").lower().endswith((".md", ".txt")):
                name = os.path.expanduser(word[1:].rstrip(".,)").replace("\0", ""))
                self._add(os.path.join(os.path.dirname(path), name))
        return True

    def file_that_says(self, hint: Hint) -> str:
        """Its name, or ''."""
        for path, text in self.texts.items():
            if hint.type == "memory":
                from cms.context.repetition import restates

                words = hint.text.partition(": ")[2]
                said = hint.kind != "task" and not hint.anchor and restates(words, text)
            elif hint.type == "document":  # the client has loaded that very file
                said = any(f"/{path}".endswith(f"/{each}") for each in hint.weighted_files())
            elif f" [{hint.key[:SHORT_ID]}]" in text:  # `cms instincts promote` put it there
                said = True
            elif hint.kind == "recipe":
                said = _has_command(text, hint.command) and hint.folder in text
            elif hint.kind == "fix":  # it takes both the trouble and the remedy
                failing = hint.text.partition("`")[2].partition("`")[0]
                said = bool(hint.command) and all(
                    _has_command(text, command) for command in (hint.command, failing)
                )
            elif hint.kind == "fact" and (places := _addresses(hint.text)):
                said = all(place in text for place in places)
            else:
                said = hint.kind in ("rule", "decision", "fact", "statement") and _has_line(
                    text, hint.quotation()
                )
            if said:
                return os.path.basename(path)
        return ""


def read_start(path: str, most_bytes: int = MAX_BYTES) -> str | None:
    """None for what is missing or cannot be read."""
    if not os.path.isfile(path):
        return None
    try:
        with open(path, "rb") as file:
            return decoded(file.read(most_bytes))
    except OSError:
        return None


def _without_usage(text: str) -> str:
    """The block of `cms init` says nothing of the project, whatever words it shares with a line."""
    before, _, rest = text.partition("<!-- cms:usage:start -->")
    _, end, after = rest.partition("<!-- cms:usage:end -->")
    return before + after if end else text


def _addresses(fact: str) -> list[str]:
    spoken = (word.strip('".,`()') for word in fact.split())
    return [word for word in spoken if len(word) > 6 and ("." in word or "/" in word)]


def _has_command(text: str, command: str) -> bool:
    """Whole: `make test` is not said by `make test-e2e`, nor `pytest` by `uv run pytest`."""
    if "<" in command:
        wanted = literal_words(command)
        return any(all(word in line for word in wanted) for line in text.splitlines())
    at = -1
    while (at := text.find(command, at + 1)) >= 0:
        before = text[max(at - 8, 0) : at]
        after = text[at + len(command) : at + len(command) + 2]
        goes_on = after[:1].isalnum() or (after[:1] in "-_:/." and after[1:].isalnum())
        launched = before[-1:].isalnum() or before.endswith((" run ", " exec ", "-m ", "npx "))
        if not goes_on and (not launched or " " in command):
            return True
    return False


def _has_line(text: str, line: str) -> bool:
    from cms.text.topics import topic_words
    from cms.text.words import words

    spoken = words(line)
    topics = topic_words(" ".join(word for word in spoken if word not in _NEGATIONS))
    wanted = {word[:_STEM_CHARS] for word in topics if word not in _FRAMING}
    negated = not _NEGATIONS.isdisjoint(spoken)
    for sentence in text.lower().replace(". ", "\n").splitlines() if wanted else ():
        if sum(stem in sentence for stem in wanted) >= SAID_SHARE * len(wanted):
            theirs = words(sentence)
            shared = wanted & {word[:_STEM_CHARS] for word in theirs}
            agrees = negated != _NEGATIONS.isdisjoint(theirs)
            if agrees and len(shared) >= SAID_SHARE * len(wanted):
                return True
    return False
