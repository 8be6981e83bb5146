"""Secrets that a name gives away: assignments, headers, long options and sentences.

The name says how much evidence the value has to bring. Nearly anything after `DB_PASSWORD=` is a
secret, while `token` and `key` are everyday words of parsers and dictionaries.
"""

from functools import lru_cache

from cms.text.secret_values import (
    Span,
    Value,
    compiled,
    is_code,
    is_ordinary,
    literal_at,
    looks_random,
    looks_secret,
)

# What a name promises, from least to most.
_NOTHING, _RANDOM_ONLY, _MAYBE, _CREDENTIAL, _PASSWORD = range(5)

_NAME_LENGTH = 48
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

# What can stand between a name and its value. The group's name is the kind of link.
_LINK = r"""(?x) (?P<rest>[A-Za-z0-9_-]{0,32}+) (?:\x1b\[[\d;]{0,12}m)? (?:
    (?P<field> (?:\\{0,7}["'])? (?:,\s{0,40}|\s{1,40}) \\?["']?[Vv]alue\\?["']?[:=][ ]?
        | > (?=[^<\n]{1,160}</) )
  | (?P<tight> = (?![=>~\s]) | :-(?=[^}\s]{1,160}\}) )
  | (?P<aside> :(?:[ ][|>]-?)?\r?\n[ ]{1,40}(?![\w-]{1,80}:) | `?[ ]{1,24}(?:\||->)[ ] )
  | (?P<spaced> (?:\\{0,7}["'`])?\]?\*{0,2}
        (?: :[ ](?:&?str|[sS]tring|SecretStr|Final)[ ]=
          | [ \t]{0,24}(?: => | [:?]= | =(?![=~]) | :(?!:) | ： ) )
        (?:\*\*)?[ \t]{0,24} (?:\x1b\[[\d;]{0,12}m)? )
  | (?P<argument> ["'],[ ]{0,24}(?=["']) | \((?=["']) | [ ]?[=!]==?[ ]?(?=["']) )
  | (?P<sentence> [ ]is[ ]generated[ ]for[ ]\S{1,60}:[ ]
        | (?:[ ](?:for|of|on)(?:[ ]\S{1,40}){1,3}?)?[ ](?:is|was|to)
          (?:[ ](?:now|still|just|actually))?:?[ ]
        | 's[ ] | [ ]for[ ]\S{1,60}:[ ] )
  | (?P<space> [ \t]{1,24} )
)"""
_SCHEME = r"(?i)(\\{0,7}[\"'`])?(?:bearer|basic|token|bot|digest|negotiate|ntlm|api-?key) +"
# Prose and stand-ins, as in "Auth: Basic (see below)" and "Bearer ACCESS_TOKEN".
_ABOUT_A_SCHEME = r"\w{0,12}\(|[Aa]uth[a-z]+[.:]?$|JWTs?[.:]?$|[A-Z_]*(?:TOKEN|KEY)$"
_SECOND_ARGUMENT = r"""(?:\(|(?<=\()) ?["'][^"'\n]{0,64}["'], ?(?=["'])"""

_IDENTIFIER = r"(?:_p|[a-z]P)(?:assword|w|wd)$|(?:Str|String|Type|Field|Input|Hash|_hash|:)$"

_SUFFIXES = frozenset(
    "b base confirm confirmation data dev hex live local new old plain prod production raw "
    "staging str string test v value".split()
)
_NOT_HOLDERS = frozenset("ask has is no num require requires show skip use".split())
_CREDENTIAL_KEYS = frozenset(
    "access account admin api app application auth client consumer crypto deploy encryption hmac "
    "jwt licence license master priv private secret service shared signing subscription".split()
)
_PLAIN_KEYS = frozenset(
    "cache foreign gpg group hash host idempotency index lookup object partition primary pub "
    "public publishable row sort storage".split()
)
_CREDENTIAL_TOKENS = frozenset(
    "access admin api auth bearer bot deploy github gitlab oauth private refresh secret security "
    "session slack".split()
)
_PLAIN_TOKENS = frozenset(
    "bos cancel cancellation continuation end eos mask max next pad page per sep start unk".split()
)


def named_value(text: str, at: int) -> Span | None:
    """The secret assigned to the name that covers `at`."""
    link = compiled(_LINK).match(text, at)
    if not link:
        return None
    before = text[max(0, at - _NAME_LENGTH) : at]
    lead = before.rstrip(_NAME_CHARACTERS)
    name = before[len(lead) :] + link["rest"]
    if lead.endswith("\\") and name[0] in "nrt":
        name = name[1:]
    elif lead.endswith(("\x1b[", ";")):
        name = compiled(r"^\d+m").sub("", name)  # the end of a colour code
    promise = _promise("api_" + name if lead.endswith(("API ", "api ")) else name)
    if not promise or lead.endswith("/etc/") or (name == "PASS" and lead.endswith("--- ")):
        return None

    kind, start = link.lastgroup or "", link.end()
    if name.lower().endswith(("auth", "authorization", "credential", "credentials")):
        if scheme := compiled(_SCHEME).match(text, start, start + 32):
            return _after_scheme(text, scheme.end(), loosely=kind != "spaced")
        if pair := compiled(_SECOND_ARGUMENT).match(text, start):
            start, promise = pair.end(), _CREDENTIAL
    value = literal_at(text, start)
    if not value or (kind == "space" and lead.endswith("/")):  # a file, as in `ssh -i ~/key host`
        return None
    if kind == "space" and name.startswith("-"):
        kind = "option"
    elif kind == "tight" and lead.endswith(("?", "&")):
        promise = max(promise, _MAYBE)
    is_secret = _is_secret(value, name, promise, kind, lead) and not _is_other(value, name, kind)
    return value.span() if is_secret else None


@lru_cache(maxsize=2048)
def _promise(name: str) -> int:
    words = [word.lower() for word in compiled(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+").findall(name)]
    while words and words[-1] in _SUFFIXES:
        words.pop()
    if not words or words[0] in _NOT_HOLDERS or name.lower() == "1password":
        return _NOTHING
    last = words[-1]
    qualifier = words[-2] if len(words) > 1 else ""
    variable = name.isupper()

    if last.endswith(("password", "passwd", "passphrase", "passcode")):
        return _PASSWORD
    if last.endswith(("sshpass", "storepass", "keypass", "requirepass", "masterauth")):
        return _PASSWORD
    if last in ("pass", "pw", "pwd", "dbpass"):
        if name in ("PASS", "PWD"):  # also a test's verdict, and the current folder
            return _MAYBE
        return _PASSWORD if variable or qualifier == "db" or name == "Pwd" else _MAYBE
    if last.endswith("secret"):
        return _CREDENTIAL
    if last.endswith("token"):
        qualifier = last.removesuffix("token") or qualifier
        if qualifier in _PLAIN_TOKENS:
            return _NOTHING
        return _CREDENTIAL if variable or qualifier in _CREDENTIAL_TOKENS else _MAYBE
    if last.endswith("key"):
        qualifier = last.removesuffix("key") or qualifier
        if qualifier in _CREDENTIAL_KEYS:
            return _CREDENTIAL
        if qualifier in _PLAIN_KEYS:
            return _NOTHING
        return _MAYBE if variable and qualifier else _RANDOM_ONLY
    if last in ("auth", "authorization", "credential", "credentials", "pat", "psk"):
        return _MAYBE
    return _NOTHING


def _repeats_name(value: str, name: str) -> bool:
    """As in `api_key=apiKey`, `API_KEY = "x-api-key"` or a label such as "Enter a password"."""
    letters = compiled(r"[\W_]+").sub("", value).lower()
    named = compiled(r"[\W_]+").sub("", name).lower()
    if " " in value:
        return named[-6:] in letters
    return named.endswith(letters) or letters == "x" + named


def _after_scheme(text: str, start: int, *, loosely: bool) -> Span | None:
    value = literal_at(text, start)
    if not value or is_ordinary(value.text) or compiled(_ABOUT_A_SCHEME).match(value.text):
        return None
    plain_word = value.text.rstrip(".:").isalpha() and value.text[1:].islower()
    if not looks_secret(value.text) and (loosely or (plain_word and len(value.text) < 8)):
        return None
    return value.span()


def _is_other(value: Value, name: str, kind: str) -> bool:
    """An everyday word, code, the name again, or an option's own field: `--secret id=npmrc`."""
    text = value.text
    variable = kind == "tight" and name.isupper()
    if is_ordinary(text) or (not value.quoted and is_code(text) and not _is_env(value, variable)):
        return True
    if _repeats_name(text, name) and not (variable and text.islower()):
        return True
    return kind == "option" and compiled(r"[a-z]+=[^=]").match(text) is not None


def _is_secret(value: Value, name: str, promise: int, kind: str, lead: str) -> bool:
    text = value.text
    if promise == _RANDOM_ONLY:
        return compiled(r"[A-Za-z0-9+/=_]{20,}$").match(text) is not None and looks_random(text)
    if kind == "aside":  # the next line or table cell, which more often holds something else
        alone = compiled(r"[^/(]+$").match(text) and not value.following().startswith(" =")
        return promise > _MAYBE and bool(alone) and looks_secret(text)
    if kind in ("space", "sentence"):
        return _is_spoken_secret(value, name, promise, kind, lead)
    if looks_secret(text):
        return True
    if promise == _MAYBE or kind == "argument" or len(text) < 3:
        return False
    if text.isdigit():
        return len(text) >= (4 if promise == _PASSWORD else 8)
    if value.quoted:
        # OPENAI_API_KEY names where the secret is, and words with spaces are a message.
        reference = text.isupper() and "_" in text
        return not reference and (promise == _PASSWORD or " " not in text)
    after = value.following()
    if kind == "spaced":
        # A word alone on its line is YAML or INI; one in the style of an identifier is code.
        alone = after[:1] in "\r\n" or after.startswith(("\\n", " #"))
        starts_line = not lead.rstrip(" \t-+").rpartition("\n")[2].strip("0123456789 \t:→")
        identifier = compiled(_IDENTIFIER if promise == _PASSWORD else "[A-Z_:]").search(text)
        return alone and (starts_line or lead.endswith("\\")) and not identifier
    keyword_argument = kind == "tight" and not name.isupper() and after.startswith((",", ")"))
    return not keyword_argument


def _is_env(value: Value, variable: bool) -> bool:
    """After `NAME=`, dots and brackets are part of a password unless a call or index opens."""
    return variable and not compiled(r"[A-Za-z_.]+[(\[]|[(\[]|\w+\.env\.").match(value.text)


def _is_spoken_secret(value: Value, name: str, promise: int, kind: str, lead: str) -> bool:
    """No sign says that a value follows, so the value or the words before must say it."""
    text = value.text
    if looks_secret(text):
        if promise == _MAYBE:
            said = name.lower() == "token" and (kind == "sentence" or text != text.lower())
            return said or looks_random(text)
        return True
    if promise != _PASSWORD:
        return False
    if kind == "space":
        sql = value.quoted and (name == "PASSWORD" or lead.lower().endswith(("with ", "login ")))
        netrc = compiled(r"(?:machine \S+\s+|\n\s*)login \S+\s+$").search(lead)
        return sql or netrc is not None
    if value.quoted or text.rstrip(".").isdigit():
        return len(text) >= 4
    ends_sentence = text.endswith(".") or value.following()[:1] in "\n,"
    state = text.rstrip(".").endswith(("ed", "ing", "ble"))
    return lead.lower().endswith("my ") and ends_sentence and not state
