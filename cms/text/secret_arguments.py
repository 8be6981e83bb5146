"""Secrets that are bare arguments: only the command or the call around them gives them away.

Each finder takes a text and the position of its trigger, and returns the secret's span or None.
"""

from cms.text.secret_values import Span, compiled, is_code, literal_at, looks_random, looks_secret

_REACH = 160  # back from an argument to the start of its command
# Among the words of a command, these say that it handles a credential.
_TELLING = r"(?<![a-z])(?:login|o?auth|token|secrets?|(?:set)?apikey|unseal|http-basic)(?![a-z])"
# From a program's name to an argument. Subcommands are few and plain, unlike a sentence's words.
_COMMAND = r"""(?x)
    (?:^|[`(:;&|$>]\ ?) \ {0,8} (?:sudo\ |npx\ )?
    (?!git\ (?!config)|gh\ (?!secret|auth)|grep|rg\ |cd\ |ls\ )  # these take hashes
    (?P<words> [a-z][a-z0-9-]{1,24}+ (?:\ [\w./@-]{1,60}+){1,7}? )
    (?:\ (?:--?[a-z-]{1,24}=)?[\w.-]{1,40}[=:]|\ ) ["']? \Z"""
_PROSE = r" (?:a|an|the|and|or|of|in|on|at|to|for|from|with|by|is|was|as)(?: |$)"
# What the word before it says is no secret.
_NAMES_AN_ID = (
    r"(?i)(?:id|name|user|tenant|subscription|version|commit|sha\d*|hash|ref|tag)s?\W{1,3}\Z"
)
_LONG_WORD = r"(?=[A-Za-z_-]{0,60}+\d)[A-Za-z0-9][\w+/=-]{19,400}+(?![^\s\"'`;)\\])"

# From a trigger, over the user's name, to where the password starts.
_USER = r"""(?x)
    (?: gin | uthenticate ) \( (?: "[^"\n]{0,120}" | '[^'\n]{0,120}' | [\w.]{1,60} ) ,\ ? (?=["'])
  | (?: gin | cred(?:ential)?s ) (?: : | \ (?:is|are|as|with) ) \ [\w.@-]{2,60} (?: \ ?/\ ? | : )
  | pass(?:word|phrase) \ [^\s-]\S{0,80}\x20
  | plus \ (?:-[A-Za-z]\ ){0,3} \w{1,30} /
"""
_REST_OF_A_TIME = r"\d\d:\d\d[\d.:+Z-]{0,20}"


def random_argument(text: str, at: int) -> Span | None:
    """As in `cargo login TOKEN`. A long run of letters and digits starts at `at`."""
    if not (word := compiled(_LONG_WORD).match(text, at)):
        return None
    before = text[max(0, at - _REACH) : at].rpartition("\n")[2]
    if not (compiled(_TELLING).search(before.lower()) and looks_random(word[0])):
        return None
    if not (command := compiled(_COMMAND).search(before)) or compiled(_NAMES_AN_ID).search(before):
        return None
    words = " ".join(word for word in command["words"].lower().split() if not _is_a_folder(word))
    is_telling = compiled(_TELLING).search(words) and not compiled(_PROSE).search(words)
    return word.span() if is_telling else None


def _is_a_folder(word: str) -> bool:
    """`./internal/token` names code, where `secret/db` may name a vault's entry."""
    return word.startswith(("./", "../", "/", "tests/", "test/", "src/"))


def password_after_user(text: str, at: int) -> Span | None:
    """As in `smtp.login("me", "…")`, `sqlplus scott/…` and "the login is admin / …"."""
    pair = compiled(_USER).match(text, at)
    value = literal_at(text, pair.end()) if pair else None
    if not value or not looks_secret(password := value.text.partition("@")[0]):
        return None
    if not value.quoted and (is_code(value.text) or "/" in password):
        return None
    if password.startswith("/") or compiled(_REST_OF_A_TIME).fullmatch(password):
        return None
    start, end = value.span()
    return start, start + len(password) if text.startswith("plus", at) else end
