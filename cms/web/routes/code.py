"""A project's files, and what is known of each."""

from cms.web.routing import new_router

router = new_router("Code")
