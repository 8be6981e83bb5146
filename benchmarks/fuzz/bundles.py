"""Any bytes as a bundle."""

import json

from benchmarks.fuzz.world import World
from cms.errors import CmsError
from cms.memory import bundle
from cms.service.carrying.importing import import_


def bundles(world: World, data: bytes) -> None:
    """It is refused in a printable message, or is sound and can be taken in."""
    try:
        read = bundle.read(data)
        (path := world.home / "bundle.json").write_bytes(data)
        report = import_(str(path), dry_run=True)
    except CmsError as error:
        assert len(str(error).encode()) < 2000 and "\x1b" not in str(error)
        return
    json.dumps(report, allow_nan=False)
    assert len({each.id for each in read.memories}) == len(read.memories)
