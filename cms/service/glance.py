"""The state of the memory at a glance, and what in it waits for a person."""

from cms.code.guard.entries import PENDING
from cms.service import overview, previewing
from cms.service.code_view.leases import leases
from cms.service.installing import setup
from cms.service.memory import reviewing
from cms.service.scope import Json

MOST_COUNTED = 100  # of the review queue
_COUNTS = "sessions instincts active_instincts memories documents last_sync"


def glance(project: str | None = None) -> Json:
    """Without a project, of the whole store, and with no briefing."""
    status = overview.status(project=project, quick=True)
    queue = reviewing.queue(project=project, everywhere=not project, limit=MOST_COUNTED)
    return {name: status[name] for name in (*_COUNTS.split(), "telemetry")} | {
        "clients": setup.wired_clients(project),
        "to_review": len(queue),
        "pending_leases": [
            lease for lease in leases(limit=MOST_COUNTED) if lease["status"] == PENDING
        ],
        "briefing": previewing.context(project=project) if project else None,
    }
