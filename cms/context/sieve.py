"""What every line must pass before it is said, whatever the moment."""

from cms.context.hints import Hint, has_remedy, triggered
from cms.context.items import Item, room
from cms.context.request import PassedOver, Scene
from cms.text import triggers
from cms.text.dead_ends import NO_WAY_ROUND, fits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cms.context.instructions import Instructions

# By the strictness setting.
MIN_CONFIDENCE = {"loose": 0.1, "normal": 0.25, "strict": 0.5}
# After this many sessions that ignored it, a line is offered in one of two; then of three.
IGNORED_SESSIONS = 8
RAREST = 5


class Sieve:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.room = room(scene.settings.max_chars)
        self.chosen: list[Item] = []
        self.withheld: list[PassedOver] = []
        self._rules: dict[str, list[Hint]] = {}
        self._instructions: Instructions | None = None

    def offer(self, item: Item) -> bool:
        """Take it, or note why not."""
        if objection := self._objection(item):
            self.withheld.append((item.id, item.type, item.line[2:], objection))
            return False
        self.chosen.append(item)
        self.scene.said.update(item.said_keys())
        self.room -= item.size()
        return True

    def offer_some(self, items: list[Item], most: int) -> None:
        for item in items:
            if most <= 0:
                break
            most -= self.offer(item)

    def _objection(self, item: Item) -> str:
        hint, strictness = item.hint, self.scene.settings.strictness
        if item.key in self.scene.said:
            return "the session was told already"
        if hint and not self.scene.admits(hint):
            return "it has expired, or is meant for another branch or role"
        if item.type == "document" and any(path in self.scene.opened for path in item.files):
            return "the session has opened that file already"
        if hint and strictness == "strict" and not hint.active:
            return "it is unproven, and strictness is strict"
        if hint and hint.confidence < MIN_CONFIDENCE[strictness]:
            return f"its confidence is {hint.confidence:.0%}"
        if item.size() <= self.room and (contradiction := self._check_claims(item)):
            return contradiction
        if item.size() > self.room:  # a new place may have made it longer
            return "it does not fit max_chars"
        if self.scene.request.about_to_run:  # the agent is about to ignore what it was told
            return ""
        if hint and (rule := self._rule_against(hint)):
            return rule
        if hint and self._gives_up_too_soon(hint):
            return "another command's fix has a remedy for the same error"
        if not self.scene.in_full and (ignored := self._sits_out(item)):
            return f"{ignored} sessions in a row did not use it, so it is offered less often"
        if hint and (file := self._read_instructions().file_that_says(hint)):
            return f"{file} says so already"
        return ""

    def _check_claims(self, item: Item) -> str:
        """What the tree holds against it. If something has only moved, it gets the new place."""
        if not (findings := self.scene.findings(item.claims)):
            return ""
        from cms.code.claims.claim import MOVED, REFUTED, UNSURE, worst

        if (decisive := worst(findings)).verdict in (REFUTED, UNSURE):
            return decisive.reason
        if decisive.verdict == MOVED:
            from cms.code.claims.rewording import reworded, with_new_places

            item.text, item.claims = reworded(item.text, findings), ""
            item.command = with_new_places(item.command, findings)
            item.files = [with_new_places(path, findings) for path in item.files]
        return ""

    def _rule_against(self, hint: Hint) -> str:
        if not hint.project:
            overruled = self._triggered(triggers.OVERRULED)
            return "this project has its own rule" * any(o.key == hint.key for o in overruled)
        for rule in self._triggered(triggers.FORBIDS) if hint.command else ():
            holds = self.scene.admits(rule) and fits(hint.command.split(), rule.avoid)
            if holds and not self._rule_against(rule):
                return f"the user ruled out `{rule.avoid}`"
        return ""

    def _gives_up_too_soon(self, hint: Hint) -> bool:
        """Right after a failure, the one fix that suits that very command has been chosen."""
        is_beforehand = not (self.scene.request.error or self.scene.request.suspected_error)
        return hint.line == NO_WAY_ROUND and is_beforehand and has_remedy(self.scene.db, hint)

    def _triggered(self, event: str) -> list[Hint]:
        if event not in self._rules:
            self._rules[event] = triggered(self.scene.db, self.scene.project, [event])
        return self._rules[event]

    def _sits_out(self, item: Item) -> int:
        query = "SELECT sessions FROM neglected WHERE key = ?"
        ignored: int = (self.scene.db.execute(query, (item.key,)).fetchone() or (0,))[0]
        one_in = min(ignored // IGNORED_SESSIONS + 1, RAREST)
        # The same all through a session, and different between two.
        lot = sum(f"{self.scene.request.session}{item.key}".encode())
        return ignored if lot % one_in else 0

    def _read_instructions(self) -> "Instructions":
        if self._instructions is None:
            from cms.context.instructions import Instructions

            self._instructions = Instructions(self.scene.request.folders, self.scene.request.client)
        return self._instructions
