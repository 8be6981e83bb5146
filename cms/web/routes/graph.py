"""The knowledge graph."""

from cms.web.routing import new_router

router = new_router("Graph")
