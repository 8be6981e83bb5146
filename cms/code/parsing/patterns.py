"""Line patterns, for languages with no grammar and for what a grammar could not read.

Each is tried at the start of a line, after its indent. NAME stands for a name that is defined,
QUALIFIED for one that may have its scope before it, and MODULE for what is imported.
"""

from cms.code.parsing.languages import SCRIPTS

_MODIFIERS = (
    r"(?:(?:pub(?:\([\w: ]{1,40}\))?|public|private|protected|internal|export|default|static|async"
    r"|abstract|final|sealed|partial|open|data|inline|extern(?: \"C\")?|unsafe|const|local|global"
    r"|declare|override|readonly|typedef|mutable|suspend|case|pure|recursive|@\w{1,40}) ){0,6}"
)
_STATEMENTS = (
    r"(?!(?:return|else|new|await|throw|if|for|foreach|while|switch|catch|yield|case|using|lock"
    r"|assert|import|delete|do|goto|when|in|is|as|not|and|or)\b)"
)
_TYPE = r"\w[\w.:]{0,80}+(?:<[\w.:<>,?\[\] ]{0,120}>)?[\[\]?]{0,6}+[ *&]{1,4}+"
_TYPED = "c cpp csharp cuda dart groovy java objc shader"
_SQL = r"(?i:create (?:or replace )?(?:(?:unique|temp(?:orary)?|virtual|materialized) )?"
_SQL_NAME = r' (?:if not exists )?)["`]?QUALIFIED'
_SHELL_FOLDER = r'(?:[^\n]{0,100}?[)}]|"?\$\w{1,40})'  # `$(dirname "$0")` or `$HERE`
_QUOTED = r"""\(?["']MODULE["']"""

# (languages or "" for all, what it defines or "import", pattern). The first that fits a line wins.
PATTERNS = (
    ("sql", "type", _SQL + "(?:table|view|type|index|sequence|domain)" + _SQL_NAME),
    ("sql", "function", _SQL + "(?:function|procedure|trigger)" + _SQL_NAME),
    ("terraform", "variable", r'(?:variable|output) "NAME"'),
    ("terraform", "module", r'module "NAME"'),
    ("terraform", "type", r'(?:resource|data) "\w{1,100}" "NAME"'),
    ("terraform", "import", r'source {1,40}= "(?=\.)MODULE"'),
    ("clojure lisp", "function", r"\(def(?:n-?|un|ine|method|multi|macro) \(?NAME"),
    ("clojure lisp", "variable", r"\(def(?:var|custom|const|parameter|once)? NAME"),
    ("shell", "function", r"NAME ?\(\)"),
    ("shell", "variable", r"(?:export |readonly |declare -\w{1,4} |^)NAME="),
    (
        "shell",
        "import",
        rf"""(?:source|\.) (?:{_SHELL_FOLDER}"?(?=/)|["']?)MODULE""",
    ),
    ("cmake", "function", r"(?i:function|macro) ?\(NAME"),
    ("r", "function", r"NAME ?(?:<-|=) ?function\b"),
    ("r", "variable", r"^NAME ?<-"),
    ("r", "import", r"""(?:library|require|source)\(["']?MODULE"""),
    ("elm haskell", "function", r"^NAME ::? "),
    ("elm haskell", "type", r"^(?:data|newtype|type(?: alias| family)?) NAME"),
    ("erlang", "function", r"^NAME\([^\n]{0,200}->"),
    ("erlang", "module", r"-module\(NAME"),
    ("erlang", "type", r"-(?:record\(|type )NAME"),
    ("julia", "function", r"^NAME\([^\n()]{0,200}+\) = "),
    ("julia", "import", r"include" + _QUOTED),
    ("fsharp ocaml", "function", r"^(?: {4})?let (?:rec |inline |private )?NAME"),
    ("objc", "class", r"@(?:interface|implementation|protocol) NAME"),
    ("objc", "method", r"[-+] ?\([^\n]{1,100}?\) ?NAME"),
    ("perl", "module", r"package QUALIFIED"),
    ("perl", "variable", r"^(?:our|my) [$@%]NAME"),
    ("graphql prisma proto thrift", "type", r"(?:message|service|model|input|scalar) NAME"),
    ("proto", "method", r"rpc NAME"),
    ("solidity", "class", r"(?:abstract )?(?:contract|library) NAME"),
    ("zig", "import", r"(?:pub )?const \w{1,80} = @import" + _QUOTED),
    ("zig", "type", r"(?:pub )?const NAME = (?:packed |extern )?(?:struct|enum|union|error)\b"),
    ("lua", "function", r"(?:local )?QUALIFIED = function\b"),
    ("lua", "import", r"(?:local [\w, ]{1,80}= )?require ?" + _QUOTED),
    ("rust", "import", _MODIFIERS + r"mod MODULE;"),
    ("go", "method", r"func \([^\n()]{1,100}+\) NAME"),
    ("cython python", "import", r"from MODULE c?import "),
    (SCRIPTS, "import", r"(?:(?:import|export|\})[^\n\"']{0,300}? from |import )" + _QUOTED),
    (SCRIPTS, "import", r"(?:const|let|var) [^\n=]{1,200}+= require" + _QUOTED),
    (
        SCRIPTS,
        "function",
        r"(?:export )?(?:const|let|var) NAME = (?:async )?"
        r"(?:function\b|(?:\w{1,40}|\([^\n()]{0,200}+\)(?:: [^\n=]{1,80})?) ?=>)",
    ),
    (_TYPED, "import", r"""# ?(?:include|import) ?["<]MODULE"""),
    (_TYPED, "macro", r"# {0,8}define NAME"),
    ("dart groovy proto solidity", "import", r"(?:import|export|part)(?: public)? " + _QUOTED),
    (
        "crystal csharp cython elixir elm fortran gleam groovy haskell julia nim perl python",
        "import",
        r"(?:import|using|use|alias|require)(?: qualified| static)? (?!var )(?:\w+ = )?\"?MODULE",
    ),
    ("", "macro", r"(?:macro_rules!|defmacrop?|macro) NAME"),
    (
        "",
        "function",
        _MODIFIERS + r"(?:c?p?def[pn]?|function[*!]?|func|fun|fn|sub|proc|subroutine) QUALIFIED",
    ),
    ("", "class", _MODIFIERS + r"(?:enum )?(?:class|object|record) NAME(?![\w ]{0,80}+;)"),
    (
        "",
        "type",
        _MODIFIERS + r"(?:struct|enum|interface|trait|protocol|defprotocol|union|type(?:alias)?) "
        r"NAME(?=[ \t]{0,40}+(?:[{<(:=\[]|$|(?:extends|do|struct|interface|implements)\b))",
    ),
    ("", "module", _MODIFIERS + r"(?:module|defmodule|namespace|mod) QUALIFIED"),
    (
        _TYPED,
        "function",
        rf"{_STATEMENTS}(?:{_TYPE}){{1,6}}{_STATEMENTS}QUALIFIED(?:<[\w, ]{{1,40}}>)?\(",
    ),
    (
        "csharp dart groovy",
        "field",
        rf"(?=public|private|protected|internal|static)(?:{_TYPE}){{2,6}}NAME ?[={{;]",
    ),
    (
        "",
        "variable",
        r"(?:^|(?=pub|export))" + _MODIFIERS + r"(?:const|let|var|val|final|local) NAME(?! [\w*])",
    ),
    (_TYPED, "variable", rf"^{_STATEMENTS}(?!class |struct )(?:{_TYPE}){{1,6}}NAME ?[=;]"),
    ("cython julia python starlark", "variable", r"^NAME(?:: [^\n=]{1,80})? = "),
)

# Where a name may hold more than letters, digits and underscores.
MORE_LETTERS = {"r": ".", "clojure": "?!*<>/-", "lisp": "?!*<>/-"} | {
    **dict.fromkeys(("shell", "powershell", "terraform"), "-"),
    **dict.fromkeys(("crystal", "elixir", "julia", "ruby"), "?!"),
}

# A definition is exported if its line shows this. In other languages, unless it shows HIDDEN.
SHOWN = dict.fromkeys(SCRIPTS.split(), "export") | dict.fromkeys(("gleam", "rust", "zig"), "pub")
HIDDEN = frozenset((b"private", b"local", b"defp", b"defmacrop", b"(defn-", b"my"))
