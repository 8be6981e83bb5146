"""Long texts are most of the store, so they are compressed. SQL reads them with `unpacked()`."""

import zlib

# Shorter texts gain too little to be worth their time, and stay readable in any SQLite shell.
PACKED_FROM_CHARS = 700


def packed(text: str, from_chars: int = PACKED_FROM_CHARS) -> str | bytes:
    if len(text) < from_chars:
        return text
    # A small window and table: setting up the default ones takes longer than packing a text.
    packer = zlib.compressobj(1, wbits=13, memLevel=5)
    return packer.compress(text.encode()) + packer.flush()


def unpacked(stored: str | bytes) -> str:
    return zlib.decompress(stored).decode() if isinstance(stored, bytes) else stored
