"""What a person can do to a row of the review queue. Each prints what came of it."""

from cms.cli import forget, memory_screen, remember, screen
from cms.errors import CmsError
from cms.service.erasing.copies import HOLDS
from cms.service.memory import browsing, deciding
from cms.service.scope import Json


def _seen(row: Json) -> deciding.Seen:
    return deciding.Seen(row["id"], row.get("revision"), row["text"])


def promote(row: Json) -> None:
    memory_screen.report("Promoted", deciding.promote(_seen(row)))


def reject(row: Json) -> None:
    memory_screen.report("Rejected", deciding.reject(_seen(row)))


def edit(row: Json, text: str) -> None:
    memory_screen.report("Saved", browsing.edit(row["id"], revision=row["revision"], text=text))


def supersede(row: Json, text: str) -> None:
    remember.report(deciding.supersede(_seen(row), text), "Superseded by", as_json=False)


def catch_up(row: Json) -> None:
    """Show what someone else has made of it, so that a second save overrules them knowingly."""
    if row["type"] != "memory":
        return
    try:
        now = browsing.as_stored(row["id"])
    except CmsError:
        return
    if now["revision"] != row["revision"]:
        row |= now
        screen.line(("It now reads: ", "dim"), now["text"])
        screen.line(("Saving again replaces that.", "dim"))


def plan_to_forget(row: Json) -> None:
    forget.summarize(deciding.forget(_seen(row), dry_run=True), "Would forget")


def forget_for_good(row: Json) -> None:
    report = deciding.forget(_seen(row), dry_run=False)
    forget.summarize(report, "Forgot")
    if any(each["state"] == HOLDS for each in report["snapshots"]):
        screen.line(forget.SCRUB_HINT)
