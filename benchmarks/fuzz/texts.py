"""Any text as a query, as prose with claims, and as something to be cleaned."""

from benchmarks.fuzz.world import World
from cms import clock
from cms.code.claims import claim
from cms.code.claims.checking import check
from cms.code.claims.prose import claims_in
from cms.code.claims.rewording import reworded
from cms.search import engine
from cms.search.snippets import snippet
from cms.text.clean import clean
from cms.text.redact import redact

VERDICTS = (claim.VERIFIED, claim.MOVED, claim.REFUTED, claim.UNCHECKABLE)
KNOWN_WORD = "pytest"  # of the fixtures' history
SECRET = "Fake9pwXq7Lm2"


def query(world: World, data: bytes) -> None:
    text = data.decode(errors="replace")
    hits, parsed = engine.search(
        world.db, f"{KNOWN_WORD} {text}", engine.Filters(), 5, clock.now(), typing=len(data) % 2 > 0
    )
    assert 0 < len({hit.id for hit in hits}) == len(hits) <= 5, "a known word found nothing"
    assert all(hit.score >= 0 for hit in hits), "a score is negative, or no number"
    for hit in hits:
        snippet(hit.text, parsed.marked, 80)


def claims(world: World, data: bytes) -> None:
    text = data.decode(errors="replace")
    found = claims_in(text, "src" if len(data) % 2 else "")
    lines = text.count("\n") + text.count("\r") + 1
    assert all(1 <= each.line <= lines for each in found)
    packed = claim.pack([each.claim for each in found])
    assert claim.pack(claim.unpack(packed)) == packed, "a claim does not survive being stored"
    if found:
        findings = [check(each, world.tree) for each in claim.unpack(packed)]
        assert all(each.verdict in VERDICTS for each in findings)
        if all(each.verdict != claim.MOVED for each in findings):
            assert reworded(text, findings) == text


def redaction(world: World, data: bytes) -> None:
    text = data.decode(errors="replace")
    assert redact(text, keep_lines=True).count("\n") == text.count("\n")
    for cap in (40, 400):
        cleaned = clean(text, cap)
        assert len(cleaned) <= cap and "\0" not in cleaned and "\x1b" not in cleaned
    if SECRET not in text:
        for planted in (f"DB_TOKEN={SECRET}", f"redis://:{SECRET}@db"):
            assert SECRET not in redact(f"{planted}\n{text}"), "what follows has hidden a secret"
