"""How worn a session is, counted from its transcript a stretch at a time."""

from cms.hook import transcript
from cms.hook.session import Session

# Past any of these, a fresh session with a handoff serves better.
MAX_MESSAGES = 1000
MAX_BYTES = 20_000_000
MAX_COMPACTIONS = 3
LONG_FROM = 0.5  # of a limit
MARKEDLY_WORSE = 2  # times as worn as when the user was told
FINE, LONG, TOO_LONG = "fine", "long", "too long"

BYTES_PER_PROMPT = 2 << 20
SAVED_EVERY_BYTES = 1 << 16  # less is read again sooner than it is noted


class Health:
    """It starts from what the hook has counted so far."""

    def __init__(self, session: Session, path: str) -> None:
        self.session, self.path = session, path
        self.bytes = transcript.size_of(path)
        saved = session.lines("health") if self.bytes else []
        sound = len(saved) == 4 and all(map(str.isdecimal, saved))
        counts = list(map(int, saved)) if sound else [0] * 4
        if counts[0] > self.bytes:  # the transcript was rewritten
            counts[:3] = 0, 0, 0
        # `told` is the wear, in hundredths, at which the user last heard of it.
        self.offset, self.messages, self.compactions, self.told = counts
        self._saved_offset = self.offset

    def count(self, most_bytes: int) -> "Health":
        """Take in whole lines that are new. What is left over waits for the next time."""
        if (end := min(self.offset + most_bytes, self.bytes)) == self.offset:
            return self
        try:
            with open(self.path, "rb", buffering=transcript.BLOCK_BYTES) as file:
                file.seek(self.offset)
                while self.offset < end:
                    # An overlong line comes in pieces, of which only the first looks like a record.
                    line = file.readline(transcript.MAX_LINE_BYTES)
                    if not line.endswith((b"\n", b"}")) and len(line) < transcript.MAX_LINE_BYTES:
                        break
                    self.offset += len(line)
                    if transcript.is_message(line):
                        self.messages += 1
                        self.compactions += transcript.is_compact_summary(line)
        except OSError:
            pass  # a sync reports a transcript that cannot be read
        return self

    def wear(self, scale: float = 1) -> float:
        """1 at the nearest limit. `scale` carries the counts over to what has not been read."""
        counted = max(self.messages / MAX_MESSAGES, self.compactions / MAX_COMPACTIONS)
        return max(scale * counted, self.bytes / MAX_BYTES)

    def verdict(self) -> str:
        return TOO_LONG if self.wear() >= 1 else LONG if self.wear() >= LONG_FROM else FINE

    def take_notice(self) -> str:
        """What the user should hear now, or ''. It notes that, and how far the count has got."""
        is_counted = self.bytes - self.offset < transcript.MAX_LINE_BYTES
        # While the count is behind, its rise would look like a session that gets worse.
        scale = 1 if is_counted else self.bytes / max(self.offset, 1)
        due = 100 * self.wear() >= max(100, MARKEDLY_WORSE * self.told)
        if due:
            self.told = int(100 * self.wear(scale))
        if due or self.offset - self._saved_offset >= SAVED_EVERY_BYTES:
            counts = self.offset, self.messages, self.compactions, self.told
            self.session.keep("health", "\n".join(map(str, counts)))
        return self._notice(is_counted) if due else ""

    def _notice(self, is_counted: bool) -> str:
        facts = [f"{self.messages:,} messages"] * is_counted + [f"{self.bytes / 1e6:,.1f} MB"]
        if self.compactions and is_counted:
            facts.append(f"{self.compactions} compaction{'s' * (self.compactions > 1)}")
        return (
            f"cms: this session has grown long ({', '.join(facts)}). A fresh one would serve "
            "better: run `cms handoff --output handoff.md`, then /clear and have it read that file."
        )
