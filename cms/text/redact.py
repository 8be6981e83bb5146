"""Remove secret values and binary blobs from text before it is stored.

Every stored character passes through here, so no general pattern runs over a whole text. A few
scans, each led by a literal, find the places worth a look, and a finder examines only
those. A finder reads a bounded stretch unless it finds a secret, and the scan resumes after that
secret, which keeps the work linear.
"""

from __future__ import annotations

import re
from functools import cache

from cms.text import secret_names, secret_shapes
from cms.text.secret_arguments import password_after_user, random_argument
from cms.text.secret_values import MARK, Span, compiled

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Finder = Callable[[str, int], Span | None]
    Search = Callable[[bytes, int], re.Match[bytes] | None]

__all__ = ["BLOB", "MARK", "drop_blobs", "redact"]

BLOB = "[blob]"

# For each lead: what may follow it in the lowered text, and who looks closer. `re` skips
# to a literal start far faster than it tries an alternation, so a word is entered at one of
# its rarer letters, and words share a scan where they can. It also passes quickly over a branch
# that starts with a literal.
_TRIGGERS: dict[bytes, dict[bytes, Finder]] = {
    b"k": {
        rb"e(?:y|n(?<=token))(?![.iuw]|s\b)": secret_names.named_value,  # not "keyword", "tokens"
        rb"ie(?<=cookie)": secret_shapes.cookie,
        rb"s(?<=hooks)[./]": secret_shapes.webhook,
    },
    b"p": {
        rb"asswd(?:(?<=chpasswd)| --stdin)": secret_shapes.piped_secret,
        rb"ass(?:word(?<=change_password)|phrase(?<=wpa_passphrase)) ": password_after_user,
        rb"lus(?<=sqlplus) ": password_after_user,
        rb"a(?:ss(?!e[ds]|ing|\.)|t(?<=_pat)\b)": secret_names.named_value,
        rb"w": secret_names.named_value,
        rb"sk\b": secret_names.named_value,
    },
    b"cre": {
        rb"t(?<= secret)s? (?:put|create|set) ": secret_shapes.piped_secret,
        rb"d(?:ential)?s(?::| are) [\w.@-]{2,60}(?: ?/|:)": password_after_user,
        rb"t(?<=secret)": secret_names.named_value,
        rb"dential": secret_names.named_value,
    },
    b"uth": {
        rb"(?<=auth)(?:orization)?(?![a-z/.])": secret_names.named_value,
        rb"enticate\(": password_after_user,
    },
    b"gin": {rb"(?<=login)(?:[(:]| (?:is|as|with) )": password_after_user},
    b"b": {
        rb"earer ": secret_shapes.bearer_token,
        rb"y \\?['\x22]": secret_shapes.sql_identity,
    },
    b"-": {
        rb"(?<=\s-)(?:[abpuw]|[kn] |[fiklsv]{1,4}u |-user|-proxy|-body|-value)": (
            secret_shapes.command_option
        ),
        rb"(?<=\s-)(?:-password-stdin|-with-token|s(?<=sudo -s))": secret_shapes.piped_secret,
        rb"----(?:begin|end) ": secret_shapes.private_key,
    },
    b"@": {rb"[\w\[$]": secret_shapes.url_password},
    b":": {rb"(?:[56]43\d|\*):": secret_shapes.pgpass_line},
    b"$": {rb"(?:[1567y]|2[abxy]|apr1|argon2i?d?)\$": secret_shapes.password_hash},
    b"&": {rb"(?:x-amz-|x-goog-)?sig(?:nature)?=": secret_shapes.url_signature},
}

# The scans above see ASCII alone.
_PASSWORD_WORDS = ("密码", "密碼", "パスワード", "비밀번호", "пароль", "contraseña")
_SAID_PASSWORD = (
    f"(?:{'|'.join(_PASSWORD_WORDS)})(?:[是为為は는:：= ]|es ){{0,4}}"
    r"(?=[!-~]{0,200}\d)([!-~]{6,200})"
)

_SHORTEST_SECRET = len("pw=a1b2")
_MOST_PASSES = 4
_ALPHANUMERIC = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"


def _mask(members: bytes) -> bytes:
    """A translation that turns runs of `members` into runs of x, which `find` can look for."""
    return bytes(ord("x") if byte in members else ord(" ") for byte in range(256))


_TOKEN_MASK = _mask(_ALPHANUMERIC + b"_-")
_TOKEN_RUN = b"x" * 20
_BEFORE_AN_ARGUMENT = " \"'=:"
_BLOB_MASK = _mask(_ALPHANUMERIC + b"_-+/")
_BLOB_LENGTH = 200
_BLOB_STRIDE = 8


def redact(text: str, *, keep_lines: bool = False) -> str:
    """Replace each secret value with MARK, and keep the words around it.

    Call it before cutting a text to length: a cut can part a value from what gives it away.
    With `keep_lines`, a value of several lines leaves its line ends behind.
    """
    if len(text) < _SHORTEST_SECRET:
        return text
    # Taking out one value can bring another within reach of its name.
    for _ in range(_MOST_PASSES):
        spans = _secrets(text)
        if not spans:
            break
        text = _replace(text, spans, keep_lines)
    return text


def drop_blobs(text: str) -> str:
    """Replace base64 data: URIs, and 200 or more characters of unbroken base64 or hex."""
    if ";" in text and ";base64," in text:
        text = compiled(r"data:[\w/+.;=-]{0,100};base64,[\w+/-]{16,}=*").sub(BLOB, text)
    if len(text) < _BLOB_LENGTH:
        return text
    # A blob shows in a sample of the text too, and nearly every text is cleared by its sample.
    for stride in (_BLOB_STRIDE, 1):
        runs = text[::stride].encode("ascii", "replace").translate(_BLOB_MASK)
        if b"x" * (_BLOB_LENGTH // stride) not in runs:
            return text
    return compiled(rf"(?a)(?<![\w+/-])[\w+/-]{{{_BLOB_LENGTH},}}={{0,2}}").sub(_blob_or_text, text)


def _blob_or_text(match: re.Match[str]) -> str:
    """Paths and ruled lines share the alphabet of base64, but are full of separators."""
    run = match[0]
    separators = sum(map(run.count, "_-+/"))
    return BLOB if separators < len(run) / (12 if len(run) < 1000 else 2) else run


@cache
def _scans() -> list[tuple[int, Search, list[Finder]]]:
    scans: list[tuple[int, Search, list[Finder]]] = []
    for lead, finders in _TRIGGERS.items():
        # The empty group that closes each branch tells which of them matched.
        branches = b"|".join(b"(?:%s)()" % rest for rest in finders)
        pattern = re.compile(b"%s(?:%s)" % (re.escape(lead), branches))
        scans.append((lead[0], pattern.search, list(finders.values())))
    return scans


def _secrets(text: str) -> list[Span]:
    # One byte for each character, so that a position means the same in both.
    lowered = text.encode("ascii", "replace").lower()
    spans = []
    for lead, search, finders in _scans():
        if lead in lowered:
            hit = search(lowered, 0)
            while hit:
                at, resume = hit.span()
                if span := finders[(hit.lastindex or 1) - 1](text, at):
                    spans.append(span)
                    resume = max(resume, span[1])
                hit = search(lowered, resume)

    if not text.isascii() and any(map(text.__contains__, _PASSWORD_WORDS)):
        spans += [match.span(1) for match in compiled(_SAID_PASSWORD).finditer(text)]

    runs = lowered.translate(_TOKEN_MASK)
    at = runs.find(_TOKEN_RUN)
    while at >= 0:
        span = secret_shapes.vendor_token(text, at)
        if not span and at and text[at - 1] in _BEFORE_AN_ARGUMENT:
            span = random_argument(text, at)
        if span:
            spans.append(span)
            at = span[1]
        at = runs.find(b" ", at)
        if at >= 0:
            at = runs.find(_TOKEN_RUN, at)
    return spans


def _replace(text: str, spans: list[Span], keep_lines: bool) -> str:
    pieces: list[str] = []
    done = 0
    for start, end in sorted(spans):
        if start > done or not pieces:
            pieces += text[done:start], MARK
        if keep_lines:
            pieces.append("\n" * text.count("\n", max(start, done), end))
        done = max(done, end)
    return "".join(pieces) + text[done:]
