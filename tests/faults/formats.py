"""Where the stores of released formats are kept, and how each is named."""

from cms.code.guard import book
from cms.memory import bundle
from cms.store import tombstones
from cms.store.readonly import SCHEMA_VERSION
from tests.support import ROOT

FORMATS = ROOT / "fixtures" / "formats"


def today():
    return (
        f"store-{SCHEMA_VERSION}-bundle-{bundle.VERSION}"
        f"-guard-{book.FORMAT}-tombstones-{tombstones.FORMAT}"
    )
