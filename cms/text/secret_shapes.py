"""Secrets that their own form or place gives away, with no name beside them.

Each finder takes a text and the position of its trigger, and returns the secret's span or None.
"""

from cms.text.secret_values import (
    MARK,
    Span,
    compiled,
    is_code,
    is_ordinary,
    is_placeholder,
    literal_at,
    looks_random,
    looks_secret,
)

# Tried at the start of each run of 20 or more letters, digits, hyphens and underscores.
_VENDOR_TOKEN = r"""(?xa)
    (?: (?<=\\)[nrt] | (?<=%)[0-9A-F]{2} | (?<=[\[;])\d{0,3}m | --? )?  # escapes, colours, diffs
    (?P<token>
        A(?:KIA|SIA|BIA|CCA)[A-Z0-9]{16}\b (?:[,:\s][A-Za-z0-9+/]{40}(?![\w+/]))?  # AWS id, key
      | AIza[\w-]{30,} | GOCSPX-[\w-]{20,}  # Google
      | AGE-SECRET-KEY-1\w{20,}
      | ATATT[\w=-]{20,}  # Atlassian
      | eyJ[\w-]{10,}\.[\w-]{2,}(?:\.[\w-]+){0,3}  # JWT
      | gh[pousr]_[A-Za-z0-9]{16,} | github_pat_\w{20,}
      | gl(?:pat|rt|dt|ptt|cbt|oas|ft)-[\w-]{14,}(?:\.\w+){0,2}  # GitLab
      | xox[abceprs]-[\w-]{10,} | xapp-\d-[\w-]{10,}  # Slack
      | [sr]k_(?:live|test)_\w{10,} | whsec_[\w+/=]{14,}  # Stripe
      | sk-(?:ant|proj|svcacct|admin|or)-[\w-]{12,} | sk-[A-Za-z0-9]{17,}[\w-]*  # model APIs
      | pypi-Ag[\w-]{16,} | dapi[0-9a-f]{32} | SK[0-9a-f]{32} | key-[0-9a-f]{32}
      | (?: npm | hf | gsk | r8 | sbp | nfp | ntn | glsa | shp(?:at|ss|ca) | do[opr]_v1 | lin_api
          | rubygems | pypi | xai | pplx | PMAK | secret )[_-][A-Za-z0-9]{24,}[\w-]*
      | (?: dckr_pat_ | sb_secret_ | sntry[su]_ | figd_ | tskey-[a-z]+- | pscale_(?:pw|tkn)_
          | sq0(?:atp|csp)- )[\w+/=-]{16,}
      | (?:LS0tLS1CRUdJTi|b3BlbnNzaC1rZXktdjE)[\w+/=]{20,}  # PEM and OpenSSH keys in base64
      | (?<=\.) (?: (?<=\bSG\.)[\w-]+\.[\w-]{16,}  # SendGrid
          | (?:(?<=\bya29\.)|(?<=\bhv[sbr]\.))[\w.-]+ )  # Google OAuth, Vault
      | (?<=\d{8}:)AA[\w-]{30,}  # Telegram
    )"""

_WEBHOOK = (
    r"(?a)ks(?:\.slack\.com/(?:services|workflows|triggers)|\.zapier\.com/hooks/catch|/\d{15,20})"
    r"/([\w/-]{12,})"
)

_COOKIE_LINK = r"""(?i)kies?(?:\\?["'])?(?:: ?| ?= ?| (?=["']))(?:\\?["'])?"""

# The options that take a password, for each program, as the text up to where the value starts.
_USER_AND_PASSWORD = r"""(?:-[fikLsSv]{0,4}[uU] ?|--(?:proxy-)?user[ =])(\\?["'])?[^\s:"']{0,80}:"""
_PASSWORD_OPTIONS = {
    "curl": _USER_AND_PASSWORD + r"""|-b (\\?["'])?[\w.-]{1,80}=""",
    "https?|xh": r"""-a (\\?["'])?[^\s:"']{0,80}:""",
    "mysql[a-z]*|mariadb[a-z-]*|7za?|(?:un)?rar": r"-p(?=\S)",
    r"sshpass(?= +\Z)": r"-p ?",  # a later -p is ssh's port
    "(?:docker|podman|buildah|skopeo|nerdctl|oras|az|oc|cf|registry) login": r"-p[ =]?",
    "mongo(?:sh|dump|restore|export|import)?|twine|cqlsh|cypher-shell": r"-p ",
    "user(?:add|mod)|(?:unlock|create)-keychain": r"-p ",
    "nuget push|choco (?:apikey|push)": r"-k ",
    "lftp": r"""-u (\\?["'])?[^\s,"']{1,80},""",
    "(?:redis|valkey)-cli": r"-a ",
    "sqlcmd|bcp|zip|unzip|mosquitto_[ps]ub|ipmitool": r"-P ",
    "ldap[a-z]+|add-generic-password": r"-w ",
    "smbclient": r"""-U ?(\\?["'])?[^\s%"']{1,80}%""",
    "htpasswd": r"-b[A-Za-z]* (?:-\w+ )*\S{1,200} \S{1,80} ",
    "secret set|SecureString": r"(?:-b|--body|--value)[ =]",
    "ssh-keygen": r"-[NP] ",
    r"openssl (?:enc|aes[\w-]{0,12})": r"-[kK] ",
}
_ANY_PASSWORD_OPTION = "|".join(_PASSWORD_OPTIONS.values())
_COMMAND_REACH = 600

# What follows the host on a line of .pgpass: port, database, user and password.
_PGPASS = r"(?a):(?:\d{4}|\*):(?:[A-Za-z_][\w-]{0,62}|\*):(?:[A-Za-z_][\w.@-]{0,62}|\*):"
# As /etc/shadow, htpasswd and a table of users have it: the scheme, its costs, the salt and hash.
_PASSWORD_HASH = r"(?a)\$\w{1,8}\$((?:[\w./+=,]{1,64}\$){1,4}[\w./+]{22,128})"

_KEY_MARKER = r"-----(BEGIN|END) [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?-----"
_KEY_REACH = 20_000
# A key's lines come with quotes, line numbers, headers or a log's timestamps between them, so a
# full line may follow after anything short. One that was cut follows with no letter in between.
_KEY_LINES = r"""(?x)
    (?: (?:(?!REDACTED)[\s\S]){0,120}? [A-Za-z0-9+/=]{40,}
      | (?:\\{1,4}[nr]|[^A-Za-z/]){0,40}? [A-Za-z0-9+/=]{16,} )+
    (?: (?:\r?\n|\\n) [A-Za-z0-9+/=]{1,15} (?![^\r\n\\"']) )?"""
_KEY_LINES_REVERSED = r"""(?x)
    (?: (?:(?!DETCADER)[\s\S]){0,120}? [A-Za-z0-9+/=]{40,}(?!\\)
      | (?:[nr]\\{1,4}|[^A-Za-z/]){0,40}? [A-Za-z0-9+/=]{16,}(?!\\) )+
    (?: \n\r? [A-Za-z0-9+/=]{1,15} \Z )?"""


def vendor_token(text: str, at: int) -> Span | None:
    match = compiled(_VENDOR_TOKEN).match(text, at)
    return match.span("token") if match else None


def webhook(text: str, at: int) -> Span | None:
    """The address of a Slack, Discord or Zapier webhook is its only credential."""
    match = compiled(_WEBHOOK).match(text, at)
    return match.span(1) if match else None


def url_password(text: str, at: int) -> Span | None:
    """What precedes the @ in `scheme://user:password@host` or Go's `user:password@tcp(host)`."""
    start = max(0, at - 400)
    scheme = text.rfind("://", start, at)
    match = None
    if scheme >= 0:
        # A password may hold a raw @ or /, but `host:8080/@scope` is a port and a path.
        pattern = r"""[^\s:/"'<>]*:(?!\d+/|//)([^\s"'<>`,]+)\Z|([A-Za-z0-9_]{20,})\Z"""
        match = compiled(pattern).match(text, scheme + 3, at)
    if not match and text.startswith(("@tcp(", "@unix("), at):
        match = compiled(r"""\w:([^\s"']+)\Z""").search(text, max(start, at - 100), at)
    elif not match and "jdbc:oracle:" in text[max(0, at - 120) : at]:
        match = compiled(r""":\w{1,30}/([^\s"'/]{1,80})\Z""").search(text, max(0, at - 120), at)
    if not match:
        return None
    group = match.lastindex or 0
    if is_placeholder(match[group]) or (group == 2 and not looks_secret(match[group])):
        return None
    return match.span(group)


def pgpass_line(text: str, at: int) -> Span | None:
    fields = compiled(_PGPASS).match(text, at)
    value = literal_at(text, fields.end()) if fields else None
    if not value or ":" in value.text or value.following()[:1] not in "\r\n\\\"' ":
        return None
    is_alone = not value.following().startswith(" ")
    return (
        value.span() if looks_secret(value.text) or (is_alone and not is_code(value.text)) else None
    )


def password_hash(text: str, at: int) -> Span | None:
    """A weak password can be found from it."""
    match = compiled(_PASSWORD_HASH).match(text, at)
    return match.span(1) if match else None


def url_signature(text: str, at: int) -> Span | None:
    match = compiled(r"[^=]+=([\w%+/=-]{6,})").match(text, at)
    return match.span(1) if match else None


def bearer_token(text: str, at: int) -> Span | None:
    value = literal_at(text, at + len("bearer "))
    if value and looks_secret(value.text) and (looks_random(value.text) or not is_code(value.text)):
        return value.span()
    return None


def cookie(text: str, at: int) -> Span | None:
    """All the pairs of a Cookie header: which of them is the session is anyone's guess."""
    link = compiled(_COOKIE_LINK).match(text, at)
    if not link:
        return None
    pair = compiled(r"[\w.%-]{1,80}=(?![=>])").match(text, link.end())
    value = literal_at(text, (pair or link).end())
    if not value:
        return None
    if not pair:
        return value.span() if looks_secret(value.text) and not is_code(value.text) else None
    pairs = compiled(r"""[^\s"'`\\;]+(?:; ?[\w.%-]{1,80}=[^\s"'`\\;]*){0,200}""")
    match = pairs.match(text, link.end())
    return match.span() if match else None


def sql_identity(text: str, at: int) -> Span | None:
    """`IDENTIFIED BY 'x'` and `IDENTIFIED WITH plugin BY 'x'`."""
    if not compiled(r"(?i)identified (?:with \w+ )?\Z").search(text, max(0, at - 60), at):
        return None
    value = literal_at(text, at + len("by "))
    return value.span() if value else None


def command_option(text: str, at: int) -> Span | None:
    """A short option that holds a password for the program before it, unlike `ssh -p 2200`."""
    if not compiled(_ANY_PASSWORD_OPTION).match(text, at):
        return None
    for program, pattern in _PASSWORD_OPTIONS.items():
        option = compiled(pattern).match(text, at)
        if not option or not _is_option_of(program, text, at):
            continue
        # Some APIs take their key as the user name, with an empty password.
        if user := compiled(r"""-u ["']?([\w-]{20,200}):(?![^\s"'])""").match(text, at):
            return user.span(1)
        if option.lastindex:
            quote = option[option.lastindex][0]
            rest = compiled(rf"[^\{quote}\n]{{1,400}}").match(text, option.end())
            return rest.span() if rest and not is_placeholder(rest[0]) else None
        value = literal_at(text, option.end())
        if value and not value.text.startswith("-") and not is_ordinary(value.text):
            return value.span()
    return None


def _is_option_of(program: str, text: str, at: int) -> bool:
    before = text[max(0, at - _COMMAND_REACH) : at].replace("\\\n", "  ").rpartition("\n")[2]
    for separator in (" | ", "&&", "||"):
        before = before.rpartition(separator)[2]
    # Where the word starts is checked apart: `re` finds a pattern that opens with a name faster.
    named = compiled(rf"(?:{program})(?:\.exe)?(?=\s)").finditer(before)
    return any(compiled(r"(?<![\w.-])").match(before, each.start()) for each in named)


def piped_secret(text: str, at: int) -> Span | None:
    """What is fed to `docker login --password-stdin`, `sudo -S` or `wrangler secret put`."""
    if text.startswith("-s", at):
        return None
    fed = compiled(r"[^|&;<\n]{1,200}<<< ?()").match(text, at)
    reach = max(0, at - _COMMAND_REACH)
    start = max(text.rfind(printer, reach, at) for printer in ("echo ", "printf "))
    if not fed and start >= 0:
        piped = r"""\w+ (?:-n |["']?%s(?:\\n)?["']? )?([^|\n]{1,400})\|[^|\n]*\Z"""
        fed = compiled(piped).match(text, start, at)
    value = literal_at(text, fed.start(1)) if fed else None
    return value.span() if value else None


def private_key(text: str, at: int) -> Span | None:
    """The body of a PEM block, also when a cut took away one of its two markers."""
    marker = compiled(_KEY_MARKER).match(text, at)
    if not marker:
        return None
    if marker[1] == "END":
        start = max(0, at - _KEY_REACH)
        start = max(start, text.rfind("-----", start, at))
        lines = compiled(_KEY_LINES_REVERSED).match(text[start:at][::-1])
        return _without_line_ends(text, at - lines.end(), at) if lines else None
    start = marker.end()
    end = text.find("-----", start, start + _KEY_REACH)
    if end > 0 and text.startswith("-----END", end) and text.startswith(("\n", "\r", "\\"), start):
        return _without_line_ends(text, start, end)
    lines = compiled(_KEY_LINES).match(text, start, end if end > 0 else start + _KEY_REACH)
    return _without_line_ends(text, start, lines.end()) if lines else None


def _without_line_ends(text: str, start: int, end: int) -> Span | None:
    edge = compiled(r"(?:\s|\\{1,4}[nr]){0,80}").match(text, start, end)
    start = edge.end() if edge else start
    edge = compiled(r"(?:\s|[nr]\\{1,4}){0,80}").match(text[start:end][::-1])
    end -= edge.end() if edge else 0
    body = text[start:end]
    return (start, end) if compiled(r"\w").search(body.replace(MARK, "")) else None
