"""Protect a path of a project, or attach something to it."""

import os

from cms.code.guard.entries import PROTECT
from cms.code.guard.rules import Rules
from cms.code.symlinks import resolved
from cms.errors import CmsError, NotFound, UsageError
from cms.memory.records import is_address
from cms.service.admission.files import inside
from cms.service.code import guarding
from cms.service.code_view.sources import CAUSES, bar_to
from cms.service.code_view.visits import visiting
from cms.service.memory import anchoring
from cms.service.scope import Json


def protect(typed: str, reason: str, *, hops: int | None = None, project: str | None) -> Json:
    """A rule has no lines: it covers the whole file or folder."""
    path = inside(typed)
    if not guarding.tidied(reason):
        raise UsageError("Give a reason. The agent is shown it when it is refused.", field="reason")
    with visiting(project) as visit:
        root = visit.root
    if visit.withheld:
        raise CmsError(f"{visit.withheld['explanation']} So no rule can be set from here.")
    if resolved(root, path) is None or not os.path.lexists(f"{root}/{path}"):
        raise NotFound(f"There is no {path} in {root} to protect.", field="path")
    if rule := Rules().excluding(root, path):  # a protection would replace it, and is weaker
        raise CmsError(f"{path} is excluded already, by {rule.quoted()}")
    return guarding.add_rules(PROTECT, [f"./{path}"], reason, hops=hops, project=root)


def attach(
    what: str, typed: str, *, line: int | None, title: str | None, project: str | None
) -> Json:
    """`what` is a URL or a file of the project. Its text can then be searched, and so read."""
    path, what = inside(typed), what.strip()
    with visiting(project) as visit:
        if visit.root and resolved(visit.root, path) is None:
            raise CmsError(f"Nothing can be attached to {path}. {CAUSES['outside']}")
        if not is_address(what):
            if "://" in what:
                raise UsageError(f"{what!a} is no http or https URL.", field="what")
            if cause := bar_to(visit, what := inside(what, "what")):
                raise CmsError(f"{what} cannot be attached here. {CAUSES[cause]}", field="what")
            what = f"{visit.root}/{what}"
    # Spelt so that no name is taken for an id, a home folder or a line.
    place = f"./{path}:{line}" if line else f"./{path}/"
    return anchoring.attach(what, place, title=title, project=visit.folder)
