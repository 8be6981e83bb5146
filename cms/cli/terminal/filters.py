"""The drop-down lists that choose a type and a project."""

from collections.abc import Callable

from rich.text import Text
from textual.widgets import Select

from cms.cli import screen

TYPES = {
    "all": "All types",
    "command": "Commands",
    "observation": "Messages",
    "instinct": "Instincts",
    "memory": "Memories",
    "document": "Documents",
    "session": "Sessions",
}


class Filter(Select[str]):
    def __init__(
        self, id: str, labels: dict[str, str], value: str, on_close: Callable[[], None]
    ) -> None:
        super().__init__(_options(labels), value=value, allow_blank=False, compact=True, id=id)
        self._give_back_focus = on_close

    def offer(self, labels: dict[str, str]) -> None:
        value = self.value
        with self.prevent(Select.Changed):
            self.set_options(_options(labels))
            self.value = value

    def on_focus(self) -> None:
        """Select takes the focus as it closes, but the next key is meant for the tab."""
        if not self.expanded:
            self._give_back_focus()


def project_labels(given: str | None, paths: list[str]) -> dict[str, str]:
    """A project goes by its name, unless another has that too. `given` is what -p said."""
    names = [screen.project_name(path) for path in paths]
    labels = {"": "All projects"} | ({given: given} if given else {})
    for path, name in zip(paths, names, strict=True):
        if name != given:
            labels[path] = name if names.count(name) == 1 else f"{name} ({path})"
    return labels


def _options(labels: dict[str, str]) -> list[tuple[Text, str]]:
    return [(Text(screen.harmless(label)), value) for value, label in labels.items()]
