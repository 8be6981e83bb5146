"""Search, and the sessions that it leads to."""

from cms.web.routing import new_router

router = new_router("History")
