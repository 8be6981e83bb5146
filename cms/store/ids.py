"""Ids that derive from what they name, so that they survive a rebuild and travel."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hashlib import blake2b
else:  # the same function, without the OpenSSL that hashlib loads for its others
    from _blake2 import blake2b


def stable_id(*parts: str) -> str:
    return blake2b("\0".join(parts).encode(errors="replace"), digest_size=7).hexdigest()


def stable_key(text: str) -> int:
    """A hash that fits an INTEGER column."""
    return int.from_bytes(
        blake2b(text.encode(errors="replace"), digest_size=8).digest(), signed=True
    )


def anchor_of(id: str) -> int:
    """A shorter hash, as there is one for every message and a clash costs only a title."""
    return stable_key(id) >> 16
