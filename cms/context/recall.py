"""From a request to the text to inject. The hook and `cms context` both come here."""

from cms.context.items import Item, frame
from cms.settings import Settings
from cms.store.checkouts import find_checkout
from cms.store.exclusions import excluded_by
from cms.store.identity import find_project
from cms.store.readonly import Connection


class Request:
    __slots__ = ("briefing", "folders", "prompt", "said", "session")

    def __init__(
        self, folders: list[str], prompt: str, briefing: bool, session: str, said: set[str]
    ) -> None:
        self.folders = folders  # where the agent is, then where its session began
        self.prompt = prompt
        self.briefing = briefing
        self.session = session
        self.said = said


class Recall:
    __slots__ = ("items", "project", "text")

    def __init__(self, project: int = 0, text: str = "", items: list[Item] | None = None) -> None:
        self.project = project
        self.text = text
        self.items = items or []


def recall(db: Connection, request: Request, settings: Settings, now: int) -> Recall:
    if any(excluded_by(folder, settings.exclude) for folder in request.folders):
        return Recall()
    for folder in request.folders:
        project, checkout = find_project(db, folder), find_checkout(folder)
        if project or checkout:  # another repository gets nothing from the one that it lies in
            break
    if not project:
        return Recall()
    items = []
    if request.briefing:
        from cms.context.briefing import briefing_items

        branch = checkout.branch() if checkout else ""
        items += briefing_items(db, project, request.session, branch, request.said, now)
    if request.prompt:
        from cms.context.relevance import relevant_items

        said = request.said | {item.key for item in items}
        items += relevant_items(db, project, request.prompt, said, now)
    return Recall(project, *frame(items, settings.max_chars))
