"""The routes that an agent or a script needs."""

from cms.web.routing import new_router

router = new_router("Agents")
