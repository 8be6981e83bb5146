"""Remove secret values and binary blobs from text before it is stored."""

import re

MARK = "[REDACTED]"

_RULES = (
    ("private key", r"(?s)(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----).+?(?=-----END|\Z)"),
    ("://", r"(://[^\s:/@]{0,64}:)[^\s/@]{1,256}(?=@)"),
    ("curl", r"(\s-u\s*[^\s:]{1,64}:)[^\s'\"]+"),
    ("token", r"(?i)(token=)[^\s'\"$]+"),
    ("secret", r"(?i)(secret=)[^\s'\"$]+"),
    ("password", r"(?i)(password(?:=| is (?=\S{0,64}\d)))[^\s'\"$]+"),
)


def redact(text: str) -> str:
    """Replace each secret value with MARK, and keep the words around it."""
    lowered = text.lower()
    for trigger, pattern in _RULES:
        if trigger in lowered:
            text = re.sub(pattern, r"\1" + MARK, text)
    return text


def drop_blobs(text: str) -> str:
    """Replace long runs of base64 or hex with "[blob]"."""
    return text if len(text) < 200 else re.sub(r"[A-Za-z0-9+/]{200,}=*", "[blob]", text)
