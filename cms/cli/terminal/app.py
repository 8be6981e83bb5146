"""`cms tui`: two tabs under one bar of filters."""

import sys
from typing import ClassVar

from textual import on, work
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import ContentSwitcher, Footer, Select, Tab, Tabs

from cms.cli.terminal import themes
from cms.cli.terminal.calls import Calls
from cms.cli.terminal.command_line import CommandLine
from cms.cli.terminal.filters import TYPES, Filter, project_labels
from cms.cli.terminal.notices import tell
from cms.cli.terminal.picking import Picked
from cms.cli.terminal.review_tab import ReviewTab
from cms.cli.terminal.search_tab import SearchTab
from cms.errors import CmsError
from cms.service import projects

LISTED_PROJECTS = 200


class Terminal(App[Picked]):
    TITLE = "cms"
    CSS_PATH = "style.tcss"
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = "Prompt, TextArea, .grave"
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (130, "wide")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+p", "choose('project')", show=False),
        Binding("ctrl+l", "switch_theme", show=False),
        Binding("ctrl+q", "quit", "Quit", priority=True),
        Binding("ctrl+c", "quit", show=False, priority=True),
    ]

    def __init__(self, query: str = "", project: str | None = None) -> None:
        super().__init__()
        for name in (themes.DARK, themes.LIGHT):
            self.register_theme(themes.theme(name))
        self.ansi_theme_dark = themes.ansi_colours(themes.DARK)
        self.ansi_theme_light = themes.ansi_colours(themes.LIGHT)
        self.theme = themes.of_the_terminal()
        self.animation_level = "none"
        self.calls, self.commands = Calls(), CommandLine(project)
        self._query, self._given = query, project
        self._was_warned = False

    def run_on_stderr(self) -> Picked | None:
        """Textual measures stdout, and on Windows draws there, but stdout may be a pipe."""
        stdout = sys.__stdout__
        sys.__stdout__ = sys.__stderr__  # type: ignore[misc]
        try:
            return self.run()
        finally:
            sys.__stdout__ = stdout  # type: ignore[misc]

    def compose(self) -> ComposeResult:
        self.search = SearchTab(self.calls, self.commands, self._query)
        self.review = ReviewTab(self.calls, self.commands)
        self.tabs = Tabs(Tab("Search", id="search"), Tab("Review", id="review"))
        self.tabs.can_focus = False
        labels = project_labels(self._given, [])
        self.filters = {
            "type": Filter("type", TYPES, "all", self.focus_tab),
            "project": Filter("project", labels, self._given or "", self.focus_tab),
        }
        yield Horizontal(self.tabs, self.filters["type"], self.filters["project"], id="bar")
        yield ContentSwitcher(self.search, self.review, initial="search")
        yield Footer()

    def on_mount(self) -> None:
        self._load_the_rest()

    def on_unmount(self) -> None:
        self.calls.close()

    @work
    async def _load_the_rest(self) -> None:
        if self.commands.searches(self.search.prompt.value):
            await self.search.hits.is_current.wait()  # the first search goes first
        try:
            known = await self.calls.result(lambda: projects.list_projects(limit=LISTED_PROJECTS))
        except CmsError:
            return  # the search has met the same fault, and shows it
        self.filters["project"].offer(project_labels(self._given, [each["path"] for each in known]))
        self.review.reload()

    @on(Select.Changed)
    def _filter(self, event: Select.Changed) -> None:
        if event.select.id == "type":
            self.search.type = str(event.value)
        elif (project := str(event.value) or None) != self.commands.project:
            self.commands.project = project
            self.review.reload()
        self.search.search()

    @on(Tabs.TabActivated)
    def _show_tab(self, event: Tabs.TabActivated) -> None:
        self.query_one(ContentSwitcher).current = event.tab.id
        self.filters["type"].display = event.tab.id == "search"
        if event.tab.id == "review":
            self.review.reload()
        self.focus_tab()

    def focus_tab(self) -> None:
        (self.review.list if self.tabs.active == "review" else self.search.prompt).focus()

    @on(ReviewTab.Counted)
    def _count(self, event: ReviewTab.Counted) -> None:
        label = f"Review {event.waiting:,}" if event.waiting else "Review"
        self.tabs.query_one("#review", Tab).label = label

    @on(ReviewTab.Decided)
    def _after_a_decision(self, event: ReviewTab.Decided) -> None:
        if event.choice == "forget":
            self.search.forget_all()
        self.search.hits.outdate()
        self.search.search()

    def action_switch_tab(self) -> None:
        self.tabs.active = "search" if self.tabs.active == "review" else "review"
        self.query_one(ContentSwitcher).current = self.tabs.active  # before the next key acts

    def action_choose(self, name: str) -> None:
        self.filters[name].action_show_overlay()

    def action_switch_theme(self) -> None:
        self.theme = themes.LIGHT if self.theme == themes.DARK else themes.DARK

    async def action_quit(self) -> None:
        is_writing = any(each.group == "write" and not each.is_finished for each in self.workers)
        if is_writing and not self._was_warned:
            self._was_warned = True
            tell(self.screen, "Something is unfinished. Press again to leave anyway.", "warning")
            self.set_timer(5, lambda: setattr(self, "_was_warned", False))
        else:
            self.exit()
