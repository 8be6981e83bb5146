"""The terms on which a lease is given."""

import os
import re

from cms import clock
from cms.code.guard.entries import EXCLUDE, Lease, Rule
from cms.code.guard.leases import WRITE, effects
from cms.code.guard.places import joined
from cms.code.guard.rules import Rules
from cms.errors import CmsError, UsageError
from cms.store.checkouts import real

DEFAULT_DURATION = "1h"
MAX_DAYS = 30
_UNITS = {"s": clock.SECOND, "m": 60 * clock.SECOND, "h": clock.HOUR, "d": clock.DAY}
# Thai, Lao, Tibetan, Burmese, Khmer, kana and Han put no spaces between words, so length must do.
_UNSPACED_WORD = r"[\u0e00-\u109f\u1780-\u17ff]{1,8}|[\u3040-\u30ff]{1,8}|[\u3400-\u9fff]{1,3}"


def explaining(reason: str) -> str:
    spaced = re.sub(_UNSPACED_WORD, r" \g<0> ", reason)
    if sum(any(map(str.isalnum, word)) for word in spaced.split()) < 2:
        raise UsageError(
            "Say why with --reason, in more than one word: the file's history keeps it, such as "
            '"round VAT for each line".'
        )
    return reason


def duration(given: str) -> int:
    span = re.fullmatch(r"(\d{1,8}) ?([smhd])", given.strip().lower())
    if not span or not 0 < (length := int(span[1]) * _UNITS[span[2]]) <= MAX_DAYS * clock.DAY:
        raise UsageError(f"--expires takes 1s to {MAX_DAYS}d, such as 30m or 2h, not {given!r}.")
    return length


def rules_against(lease: Lease, rules: Rules) -> list[Rule]:
    """Those that call for approval. Raises if one allows none."""
    found: list[Rule] = []
    for effect, path in effects(lease):
        found += rules.at(path, follow=effect == WRITE)
        if os.path.isdir(path) and not os.path.islink(path):
            found += (rule for rule, _ in rules.inside(real(path)))
    for rule in found:
        if rule.kind == EXCLUDE:
            raise CmsError(f"No lease can {lease.action} {lease.path}, under {rule.quoted()}")
    return list(dict.fromkeys(found))


def check_existence(lease: Lease) -> None:
    exists = os.path.lexists(joined(lease.root, lease.path))
    if lease.action == "create" and exists:
        raise CmsError(f"{lease.shown_path()} exists already. Use `cms change edit`.")
    if lease.action != "create" and not exists:
        hint = " Use `cms change create` for a new file." * (lease.action == "edit")
        raise CmsError(f"{lease.shown_path()} does not exist.{hint}")
    if lease.destination and os.path.lexists(joined(lease.root, lease.destination)):
        raise CmsError(f"{lease.destination} exists already, and the move would replace it.")
