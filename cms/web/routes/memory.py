"""Instincts, memories, their review, and tasks."""

from cms.web.routing import new_router

router = new_router("Memory")
