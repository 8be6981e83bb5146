"""cms from Python. What is named here is public and stays so; see docs/reference/python.md."""

from cms.api.client import Client
from cms.api.results import Claim, Context, Hit, HitType, Kind, Memory, Record, Task
from cms.errors import CmsError, NotAllowed, NotFound, StoreFault, UsageError

__all__ = [
    "Claim",
    "Client",
    "CmsError",
    "Context",
    "Hit",
    "HitType",
    "Kind",
    "Memory",
    "NotAllowed",
    "NotFound",
    "Record",
    "StoreFault",
    "Task",
    "UsageError",
]
