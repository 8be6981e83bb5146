"""A message in the corner. It may quote stored text, so it is never read as markup."""

from textual.notifications import SeverityLevel
from textual.widget import Widget

from cms.cli import screen


def tell(widget: Widget, message: object, severity: SeverityLevel = "information") -> None:
    widget.app.clear_notifications()  # a pile of them would cover the list
    seconds = 4 if severity == "information" else 12
    widget.notify(screen.harmless(str(message)), severity=severity, timeout=seconds, markup=False)
