"""The arguments that several tools share. An empty one counts as left out."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import BeforeValidator, Field

MAX_LIMIT = 50
# By tool, what the other surfaces call an argument. It is taken too, and not listed.
ALIASES = {
    "remember": {"text": "content"},
    "build_context": {"prompt": "query"},
    "task": {"task": "id", "title": "text", "reason": "text"},
}

Project = Annotated[str, Field(description="Another project's folder")]
Limit = Annotated[int, Field(ge=1, description=f"At most {MAX_LIMIT}")]
# Models often give one text where a list is meant.
Texts = Annotated[Sequence[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]
NextActions = Annotated[Texts, Field(description="Next actions")]
