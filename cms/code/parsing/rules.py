"""How programs read environment variables and flags. Every repeat is bounded."""

from typing import NamedTuple

from cms.code.facts import ENV, FLAG
from cms.code.parsing.languages import SCRIPTS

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
_GAP = r"\s{0,80}+"
_OPEN = rf" ?[(\[]?{_GAP}"
_NO_WRITE = r"(?![ \t]{0,40}+=[^=~>])"


def _literal(name: str) -> str:
    return rf"""[b@L]?["'`]{name}["'`](?! ?[+%]| \.)"""  # not the start of a computed name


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
_FEATURE_CUES = (
    r"f(?:lag|eature)[\w.:]{0,24}+\??[(\[\s]\s{0,80}+(?:[\"'`:]|request|ctx|context) "
    r"bled\??[(\s]\s{0,80}+[\"'`:] v(?:ariation\w{0,8}+\(|e\??\(\s?[\"':r]|alue\([\"']) gate\("
)

RULES = (
    Rule(
        ENV,
        _ENV_CUE,
        rf"{_ENVIRONMENTS}(?:(?:\??\.(?:{_ENV_METHODS}))?\s?\({_GAP}{_literal(_NAME)}"
        rf"|(?:\?\.)?[\[{{]{_GAP}[\"'`]?(?:(?<=[\"'`])|(?<={{)){_NAME}[\"'`]?[\]}}]{_NO_WRITE}"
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
        languages=SCRIPTS,
        reach=1000,
    ),
    Rule(ENV, "env.=", rf"[(,]{_GAP}env = {_literal(_CAPITALS)}", languages="rust"),
    Rule(ENV, r"\$", rf"(?<!\\)\$\{{?{_CAPITALS}", languages="shell"),
    Rule(ENV, r"\$env:", rf"\$(?i:env):{_NAME}{_NO_WRITE}", languages="powershell"),
    Rule(
        FLAG,
        _DASH_CUES,
        rf"(?:\b(?:(?:{_OPTION_CALLS})\(|(?:on|option|flag|include\?) ){_GAP}"
        rf"(?:names? ?= ?[{{\[]?|[\w.\[\]]{{1,40}}+,{_GAP})?|==\s?|\b(?:case|when) ){_DASHED}"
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
        rf"\({_GAP}(?:[&\w.\[\]]{{1,100}}+,{_GAP})?{_literal(_KEY)}",
        languages="go",
    ),
    Rule(
        FLAG,
        "long feature.?=",
        rf"\b(?:long ?[(=]|feature ?=) ?{_literal(_KEY)}"
        r"|#\[(?:arg|clap|structopt)\([^\]]{0,200}?\blong\s?[,)][^\]]{0,300}+\]"
        rf"{_GAP}(?:pub(?:\(\w{{1,9}}\))? )?{_NAME}:",
        languages="rust",
    ),
    Rule(FLAG, r"\.option\(", rf"\.option\({_GAP}{_literal(_KEY)},{_GAP}\{{", languages=SCRIPTS),
    Rule(
        FLAG,
        r"typer\.option\(",
        rf"\b{_NAME}: [\w\[\]|., ]{{1,80}}?(?:= |,{_GAP})typer\.Option\(",
        languages="python",
    ),
    Rule(
        FLAG,
        r"_argument\b",
        rf"\{{ ?{_literal(_KEY)},{_GAP}(?:no|required|optional)_argument",
        languages="c cpp objc",
    ),
    Rule(
        FLAG,
        "define_[bdfisu]",
        rf"\bDEFINE_(?:bool(?:ean)?|string|u?int\w{{0,4}}|double|float)\({_GAP}[\"']?{_KEY}",
        languages="cpp python",
    ),
    Rule(
        FLAG,
        _FEATURE_CUES,
        rf"\b(?:{_FEATURE_CALLS}){_OPEN}(?:(?:request|ctx|context), )?"
        rf"(?:{_literal(_KEY)}(?!\] ?=[^=])|:{_NAME})",
    ),
)
