"""How often the hook speaks and how long it takes. No text of a prompt is logged."""

from cms.store import journal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cms.context.items import Item

FILE_SEPARATOR = "\0"
Logged = tuple[int, str, int, int, int]  # time, event, microseconds, characters, timed out


def record(event: str, milliseconds: float, chars: int, timed_out: bool, project: int) -> None:
    journal.append("telemetry", event, round(1000 * milliseconds), chars, int(timed_out), project)


def record_offers(session: str, event: str, project: int, items: "list[Item]") -> None:
    """For the next sync, which sees what came of them: see uptake.py."""
    rows = [
        (
            *(session, item.key, event, project, item.domain, len(item.line) + 1),
            item.command,
            FILE_SEPARATOR.join(item.files),
        )
        for item in items
    ]
    journal.extend("offers", rows)


def summarise(since: int, project: int | None) -> dict[str, float]:
    return summed(requests(since, project))


def requests(since: int, project: int | None) -> list[Logged]:
    found = []
    for at, event, *numbers in journal.read("telemetry", since, 5):
        if all(map(str.isdecimal, numbers)):
            microseconds, size, timed_out, of_project = map(int, numbers)
            if project in (None, of_project):
                found.append((int(at), event, microseconds, size, timed_out))
    return found


def summed(logged: list[Logged]) -> dict[str, float]:
    """A late delivery is no request of its own; it makes a hit of the one that timed out."""
    times, hits, late, timeouts, chars = [], 0, 0, 0, 0
    for _, event, microseconds, size, timed_out in logged:
        chars += size
        hits += size > 0
        if event == "late":
            late += size > 0
        else:
            times.append(microseconds / 1000)
            timeouts += timed_out
    times.sort()

    def percentile(share: float) -> float:
        return round(times[min(int(len(times) * share), len(times) - 1)], 1) if times else 0.0

    return {
        "requests": len(times),
        "hits": hits,
        "hit_rate": round(min(hits / len(times), 1), 3) if times else 0.0,
        "p50_ms": percentile(0.5),
        "p90_ms": percentile(0.9),
        "p99_ms": percentile(0.99),
        "timeouts": timeouts,
        "delivered_late": late,
        "chars": chars,
    }
