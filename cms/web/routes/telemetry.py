"""How the hook has done."""

from cms.web.routing import new_router

router = new_router("Telemetry")
