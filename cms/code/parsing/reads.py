"""Reads of environment variables and flags, in any language.

Few lines have one, so a quick search for a cue picks the stretches on which a pattern runs.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from cms.code.facts import ENV, FLAG, Fact
from cms.code.parsing.source import Source

REACH = 160  # bytes on either side of a cue


class Rule(NamedTuple):
    kind: str
    cues: str  # patterns for the lower-cased text; each starts with a literal, which is fast
    pattern: str  # its one group that takes part holds the name
    each: str = ""  # finds the names in that group, if it holds several
    languages: str = ""  # all, if none is given
    reach: int = REACH


_NAME = r"([A-Za-z_]\w{0,199}+)"
_CAPITALS = r"([A-Z][A-Z\d_]{1,199}+)\b"
_KEY = r"([A-Za-z][\w.:/-]{0,199}+)"
_OPEN = r"\s{0,4}+[(\[]?\s{0,80}+"
_NO_WRITE = r"(?![ \t]{0,40}+=[^=~>])"


def _literal(name: str) -> str:
    return rf"""[b@L]?["'`]{name}["'`]"""


_ENVIRONMENTS = (
    r"(?<![\w.])(?<!del )(?<!delete )(?:(?:\w{1,9}\.)?environb?|\$?_?ENV|(?:\w{1,20}\.)?"
    r"(?:process|meta|Deno|Bun|sys|vim)\.env|(?:\w{1,12}\.){0,2}(?:processInfo|Platform)"
    r"\.environment|System\.getenv\(\))"
)
_ENV_GETTERS = (
    r"(?i:\w{0,12}(?:get|lookup|fetch|read|require)_?env(?:ironment)?(?:_?var(?:iable)?)?(?:_s)?!?)"
    r"|env::var(?:_os)?|(?:option_)?env!|envOr(?:Else|None)|BindEnv|env_?var(?= ?=) ?="
)
_ENV_METHODS = r"get|fetch|pop|setdefault|has|(?:has_)?key\?|include\?|contains\w{0,3}|getOr\w{1,9}"
_ENV_CUE = r"env(?:iron|[.\[(:!{?_\s]|var|or)"

_OPTION_CALLS = (
    r"add_argument|add_?option|make_option|\w{0,12}[oO]ption|Parameter|[oO]n(?:_tail|_head)?|flag"
    r"|includes|include\?|indexOf|contains|equals|has(?:Flag|Arg)|startswith|strn?cmp"
)
_DASHED = r"""((?:["']--?[\[A-Za-z][^"'\n]{0,100}+["'][\s,]{0,80}+){1,6}+)"""
_DASHES = r"(?<![\w\]<-])--?(?:\[no-\])?[A-Za-z][\w-]*"
_DASH_CUES = "\"--?[a-z[] '--?[a-z[]"
_FEATURE_CALLS = (
    r"(?i:(?:is_?)?(?:feature|flag)_?(?:flag_?)?(?:is_?)?(?:enabled|active|on)\??|is_?enabled\??"
    r"|(?:use|get|has|check)_?(?:feature_?(?:flag|gate)?|flag|gate)(?:_?(?:enabled|value))?"
    r"|(?:bool|string|int|float64|double|json)?_?variation(?:_?detail)?|switch_is_active"
    r"|(?:feature|flipper)s?(?:\.|::)(?:enabled|disabled|active)\??|get_?boolean_?value"
    r"|(?:feature_?)?flags(?:\.get|(?=\[))|feature_?flag)"
)

_RULES = (
    Rule(
        ENV,
        _ENV_CUE,
        rf"{_ENVIRONMENTS}(?:(?:\??\.(?:{_ENV_METHODS}))?\s?\(\s{{0,80}}+{_literal(_NAME)}"
        rf"|(?:\?\.)?[\[{{]\s{{0,80}}+[\"'`]?(?:(?<=[\"'`])|(?<={{)){_NAME}[\"'`]?[\]}}]{_NO_WRITE}"
        rf"|(?<=env)\??\.{_NAME}(?!\(){_NO_WRITE})"
        rf"|\b(?:{_ENV_GETTERS}){_OPEN}{_literal(_NAME)}"
        rf"|(?<![\w.>])env(?:\.(?:str|bool|int|float|list|db|url))?\({_literal(_CAPITALS)}"
        rf"|{_literal(_NAME)} (?:not )?in {_ENVIRONMENTS}",
    ),
    Rule(
        ENV,
        r"\}\s?=\s?(?:process|import\.meta|bun)\.env",
        r"\{([^{}]{1,1000}+)\}\s?=\s?(?:process|import\.meta|Bun)\.env(?![\w.\[])",
        each=r"(?:^|,)\s*+(?://.*\s*+)?([A-Za-z_]\w*)",
        reach=1000,
    ),
    Rule(ENV, "env.=", rf"[(,]\s{{0,80}}+env = {_literal(_CAPITALS)}", languages="rust"),
    Rule(ENV, r"\$", rf"(?<!\\)\$\{{?{_CAPITALS}", languages="shell"),
    Rule(ENV, r"\$env:", rf"\$(?i:env):{_NAME}{_NO_WRITE}", languages="powershell"),
    Rule(
        FLAG,
        _DASH_CUES,
        rf"(?:\b(?:{_OPTION_CALLS})[( ]\s{{0,80}}+"
        rf"(?:names? ?= ?[{{\[]?|[\w.\[\]]{{1,40}}+,\s{{0,80}}+)?|==\s?|\b(?:case|when) ){_DASHED}"
        rf"|{_DASHED}(?:not )?in (?:sys\.)?arg[sv]",
        each=_DASHES,
    ),
    Rule(
        FLAG,
        "--[a-z]",
        r"(?m:^)[ \t]{0,80}+((?:--?[\w=*-]{1,80}+ ?\|? ?){1,6}+)\)",
        each=_DASHES,
        languages="shell",
    ),
    Rule(
        FLAG,
        r"flag(?:s\(\)|s|set)?\. fs\.",
        r"\b(?:p?flags?|\w{0,20}Flags\(\)|\w{0,20}[fF]lagSet|fs)\.(?:Get)?"
        r"(?:Bool|String|U?[iI]nt|Float|Duration|Count|Var|Func|Text|IP|Lookup|Changed)\w{0,20}+"
        rf"\(\s{{0,80}}+(?:[&\w.\[\]]{{1,100}}+,\s{{0,80}}+)?{_literal(_KEY)}",
        languages="go",
    ),
    Rule(
        FLAG,
        "long feature.?=",
        rf"\b(?:long ?[(=]|feature ?=) ?{_literal(_KEY)}"
        r"|#\[(?:arg|clap|structopt)\([^\]]{0,200}?\blong\s?[,)][^\]]{0,300}+\]"
        rf"\s{{0,80}}+(?:pub(?:\(\w{{1,9}}\))? )?{_NAME}:",
        languages="rust",
    ),
    Rule(
        FLAG,
        r"option\( _argument\b define_",
        rf"\.option\(\s{{0,80}}+{_literal(_KEY)},\s{{0,80}}+\{{"
        rf"|\b{_NAME}: [\w\[\]|., ]{{1,80}}?(?:= |,\s{{0,80}}+)typer\.Option\("
        rf"|\{{ ?{_literal(_KEY)},\s{{0,80}}+(?:no|required|optional)_argument"
        rf"|\bDEFINE_(?:bool(?:ean)?|string|u?int\w{{0,4}}|double|float)\(\s{{0,80}}+[\"']?{_KEY}",
    ),
    Rule(
        FLAG,
        r"""enabled\??[(\s]\s*+["':] flag\w{0,12}+(?:\.get)?[(\[]\s*+["':\w] feature\w{0,12}+[(.:] """
        r"variation\w{0,8}+\( active\??\( gate\( boolean_?value\(",
        rf"\b(?:{_FEATURE_CALLS}){_OPEN}(?:(?:request|ctx|context), )?"
        rf"(?:{_literal(_KEY)}(?!\] ?=[^=])|:{_NAME})",
    ),
)


def reads(source: Source) -> list[Fact]:
    lowered = source.data.lower()
    facts: dict[tuple[str, str, int], Fact] = {}
    for rule, cues in _rules(source.language):
        hits = [hit.start() for cue in cues for hit in cue.finditer(lowered)]
        if not hits:
            continue
        line_of = source.line_counter()
        for start, end in _stretches(sorted(hits), rule.reach):
            for name, offset in _names(rule, source, start, end):
                line = line_of(offset)
                facts[rule.kind, name, line] = Fact(rule.kind, name, line)
    return list(facts.values())


@cache
def _rules(language: str) -> list[tuple[Rule, list[re.Pattern[bytes]]]]:
    return [
        (rule, [_compiled(cue) for cue in rule.cues.split()])
        for rule in _RULES
        if not rule.languages or language in rule.languages.split()
    ]


@cache
def _compiled(pattern: str) -> re.Pattern[bytes]:
    return re.compile(pattern.encode())


def _stretches(hits: list[int], reach: int) -> list[list[int]]:
    stretches: list[list[int]] = []
    for hit in hits:
        if stretches and hit - reach <= stretches[-1][1]:
            stretches[-1][1] = hit + reach
        else:
            stretches.append([max(hit - reach, 0), hit + reach])
    return stretches


def _names(rule: Rule, source: Source, start: int, end: int) -> Iterator[tuple[str, int]]:
    data = source.data
    # To the end of the line, so that no name is cut in two.
    end += len(data[end : end + 2 * REACH].partition(b"\n")[0])
    for found in _compiled(rule.pattern).finditer(data, start, end):
        first, last = found.span(found.lastindex or 0)
        # One end of a read is code, and the other may be a string.
        if not source.is_code(found.end() - 1 if found[0][0] in b"\"'`" else found.start()):
            continue
        if not rule.each:
            yield data[first:last].decode(), first
            continue
        for each in _compiled(rule.each).finditer(data[first:last]):
            group = each.lastindex or 0
            yield each[group].decode().replace("[no-]", "")[:200], first + each.start(group)
