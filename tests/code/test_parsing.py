"""Outlines beyond the samples: exports, reads, line patterns, damage and limits."""

import subprocess
import sys

import pytest

from cms.code.facts import DEFINITION, ENV, EXPORT, FLAG, IMPORT
from cms.code.parsing import grammars, source
from cms.code.parsing.languages import language_of
from cms.code.parsing.outline import outline
from cms.code.parsing.uses import uses


def facts(path, text, kind):
    return [fact for fact in outline(path, text).facts if fact.kind == kind]


def names(path, text, kind):
    return " ".join(fact.name for fact in facts(path, text, kind))


@pytest.mark.parametrize(
    ("path", "text", "language"),
    [
        ("a/b.test.tsx", "", "tsx"),
        ("stats.R", "", "r"),
        ("ios/Podfile", "", "ruby"),
        ("a.h", "int f(void);\n", "c"),
        ("a.h", "#pragma once\nnamespace a {}\n", "cpp"),
        ("a.h", "@interface A\n@end\n", "objc"),
        ("a.js", "// @flow\n", "tsx"),
        *((path, "", "") for path in ("README.md", "a.json", "go", ".c", "a.py/LICENSE")),
    ],
)
def test_languages(path, text, language):
    assert language_of(path, text) == language


def test_a_file_that_is_no_code_has_no_outline():
    assert outline("notes.md", "def parse(): ...") == ("none", [], False)


def test_a_definition_runs_from_its_name_to_its_last_line():
    text = "@cache\ndef größe(\n  a,\n):\n  pass\n\nX = [\n  1,\n]\n"
    found = [(f.name, f.line, f.end) for f in facts("a.py", text, DEFINITION)]
    assert found == [("größe", 2, 5), ("X", 7, 9)]


def test_an_alias_keeps_the_original_name():
    (fact,) = facts("a.py", "from shop import cart as basket", IMPORT)
    assert (fact.name, fact.scope, fact.detail) == ("basket", "cart", "shop")


@pytest.mark.parametrize(
    ("path", "text", "exports"),
    [
        ("a.py", "from m import a, b\ndef c(): ...\n__all__ = ['a']", "a<m"),
        ("a.py", "a = 1\n__all__ = []", ""),
        ("a.py", "__all__ = ('a',)\n__all__ += ['b']\n__all__.append('c')", "a b c"),
        ("a.py", "__all__ = ['a'] + m.__all__", "a *"),
        ("a.py", "__all__ = [n for n in dir()]", "*"),
        ("a.py", "def __getattr__(name): ...", "*"),
        ("a.py", "from m import *\n__all__ = ['a']", "a *<m"),
        ("a.py", "from m import *\na = 1\n__all__ = ['a']", "a"),
        ("a.py", "import os\ndef _f():\n  from m import a", ""),
        ("a.js", "const a = require('./m')\nmodule.exports = {a, b: 1, c() {}}", "a<./m b c"),
        ("a.js", "module.exports = require('./m')", "*<./m"),
        ("a.js", "exports.a = require('./m')", "a<./m"),
        ("a.js", "module.exports = {a, ...others}", "a *"),
        ("a.js", "export const api = make({load() {}})", "api"),
        ("a.js", "export {default as A} from './m'", "A<./m"),
        ("a.ts", "const a = 1; export {a as default}", "default"),
        ("a.rs", "pub(crate) use m::*;\nuse n::a;", "*<m"),
    ],
)
def test_exports(path, text, exports):
    found = (f"{f.name}<{f.detail}".rstrip("<") for f in facts(path, text, EXPORT))
    assert " ".join(found) == exports


@pytest.mark.parametrize(
    ("path", "text", "read"),
    [
        (
            "a.py",
            "os.environ.get(\n    'A', 'b')\n'B' not in os.environ\nenv.bool('C_1')",
            "A B C_1",
        ),
        ("a.py", "os.environ['A'] = '1'\ndel os.environ['B']\nos.environ['C'] == '1'", "C"),
        ("a.py", "f'{os.getenv(\"A\")}'\n'os.getenv(\"B\")'\nos.getenv(name)", "A"),
        ("a.py", "os.environ[key]\nos.environ.copy()\nos.getenv('A_' + name)", ""),
        ("a.ts", "process.env['A']; Deno.env.get('B'); process.env.C ??= 1", "A B C"),
        ("a.ts", "process.env.LONG_NAME = 1; process.env.hasOwnProperty(a)", ""),
        ("a.ts", "const {\n  A,\n  // why\n  B = 'b',\n  ...rest\n} = process.env", "A B"),
        ("a.go", 'package a\nvar a, b = os.LookupEnv("A")', "A"),
        ("a.rs", 'fn f() { option_env!("A"); run.env("SET", "1"); }', "A"),
        ("a.rb", "ENV['A']\nenv['PATH_INFO']\nENV.key?('B')", "A B"),
        ("a.cs", 'Environment.GetEnvironmentVariable("A"); // getenv("B")', "A"),
        ("a.ex", 'System.fetch_env!("A") # System.get_env("B")', "A"),
        ("a.pl", "my $a = $ENV{HOME};", "HOME"),
        ("a.sh", 'OWN=1\nPORT=${PORT:-80}\necho "$OWN $HOME $PORT" # $NOT', "PORT HOME"),
    ],
)
def test_reads_of_the_environment(path, text, read):
    assert names(path, text, ENV) == read


@pytest.mark.parametrize(
    ("path", "text", "read"),
    [
        (
            "a.py",
            "@click.option(\n  '--shout/--no-shout', '-s')\ndef f(): ...",
            "--shout --no-shout -s",
        ),
        ("a.py", "def f(dry_run: bool = typer.Option(False)): ...", "dry_run"),
        ("a.py", "if '--fast' in sys.argv: run(['git', '--quiet'])", "--fast"),
        ("a.py", "flag_is_active(request, 'a'); feature_flags['b']; flags.get('c')", "a b c"),
        ("a.py", "flags['a'] = True  # is_enabled('b')", ""),
        ("a.js", "argv.includes('--ci'); yargs.option('port', {})", "--ci port"),
        ("a.js", "useFeatureFlag('a'); client.variation('b', user); checkGate('c')", "a b c"),
        ("a.js", "client.getBooleanValue('a', false); featureEnabled('b')", "a b"),
        ("a.rb", "o.on('--[no-]color')", "--color"),
        ("a.c", 'int f() { return !strcmp(argv[1], "--help"); }', "--help"),
        ("a.sh", "case $1 in\n  -f|--force) rm --verbose a ;;\nesac", "-f --force"),
    ],
)
def test_reads_of_flags(path, text, read):
    assert names(path, text, FLAG) == read


@pytest.mark.parametrize(
    ("path", "text", "defined", "imported"),
    [
        (
            "a.cs",
            "using Shop.Tax;\npublic class Cart\n{\n  private int count;\n"
            "  public async Task<int> Total()\n  {\n    return Sum(1);\n  }\n}",
            "Cart count Total",
            "Shop.Tax",
        ),
        ("a.sh", '. "$(dirname "$0")/lib.sh"\nmake-all() {\n  n=1\n}', "make-all", "/lib.sh"),
        (
            "a.ex",
            "defmodule Cart do\n  alias Shop.Tax\n  def ok?(c), do: 1\nend",
            "Cart ok?",
            "Shop.Tax",
        ),
        ("a.lua", "local t = require('a.b')\n--[[\nfunction no()\n]]\nfunction M.f()", "f", "a.b"),
        ("a.pl", "package Shop::Cart;\nuse Shop::Tax;\nsub total {", "Cart total", "Shop::Tax"),
        ("a.dart", "import 'tax.dart';\nfinal int n = 1;\nvoid main() {", "n main", "tax.dart"),
        ("a.hs", "import qualified A.B\ndata Cart = C\ntotal :: Int", "Cart total", "A.B"),
        ("a.zig", 'const t = @import("t.zig");\npub fn total() void {', "total", "t.zig"),
        ("a.R", 'source("t.R")\ncart.total <- function(x) 1', "cart.total", "t.R"),
        ("a.sql", "-- create table no\nCREATE TABLE IF NOT EXISTS shop.carts (", "carts", ""),
        ("a.vue", "<script>\nimport A from './A.vue'\nconst add = (a) => a", "add", "./A.vue"),
        ("a.proto", 'import "t.proto";\nservice Carts {\n  rpc Add(A)', "Carts Add", "t.proto"),
        ("a.tf", 'module "net" {\n  source = "./net"\n}\nvariable "zone" {}', "net zone", "./net"),
        ("a.m", '#import "T.h"\n@implementation Cart\n- (int)total {', "Cart total", "T.h"),
    ],
)
def test_line_patterns(path, text, defined, imported):
    assert outline(path, text)[::2] == ("regex", False)
    assert names(path, text, DEFINITION) == defined
    assert " ".join(fact.detail for fact in facts(path, text, IMPORT)) == imported


def test_line_patterns_take_scope_and_extent_from_the_indent():
    text = "class Cart\n{\n  private int Sum()\n  {\n    a();\n  }\n}\nclass Till {}\n"
    found = [(f.scope, f.name, f.detail, f.end) for f in facts("a.cs", text, DEFINITION)]
    assert found == [
        ("", "Cart", "class", 7),
        ("Cart", "Sum", "method", 6),
        ("", "Till", "class", 8),
    ]
    assert names("a.cs", text, EXPORT) == "Cart Till"


def test_definitions_around_a_syntax_error_are_kept():
    text = "def before(): ...\nx = [(\ndef inside(a:\nclass After:\n    def method(self): ...\n"
    assert outline("a.py", text).damaged
    assert {"before", "inside", "After", "method"} <= set(names("a.py", text, DEFINITION).split())


def test_a_parse_that_runs_out_of_time_leaves_it_to_the_line_patterns(monkeypatch):
    monkeypatch.setattr(grammars, "SECONDS_AT_LEAST", -1)
    parser, found, damaged = outline("a.py", "def parse(): ...\n")
    assert (parser, found[0].name, damaged) == ("regex", "parse", True)


@pytest.mark.parametrize(
    "rest",
    ["(" * 100_000, "x = " + "[" * 20_000 + "]" * 20_000, "\0\ud800\ufeff"],
    ids=["unclosed", "deep", "no text"],
)
@pytest.mark.parametrize("path", ["a.js", "a.php", "a.vue"])
def test_what_is_not_code_hides_nothing_before_it(path, rest):
    opening = "<?php\n" * path.endswith("php")
    assert "parse" in names(path, f"{opening}function parse() {{}}\n{rest}", DEFINITION)


def test_a_long_list_of_names_is_read_whole():
    listed = ", ".join(f"icon{number}" for number in range(5000))
    assert len(facts("a.ts", f"export {{{listed}}} from './icons'", EXPORT)) == 5000


def test_names_are_capped_and_hold_no_credential():
    assert names("a.py", f"def {'a' * 999}(): ...", DEFINITION) == "a" * 200
    assert names("a.js", "x = {'a\tb'() {}}", DEFINITION) == "a b"
    (fact,) = facts("a.js", "import 'https://me:secret@example.com/a.js?key=secret'", IMPORT)
    assert fact.detail == "https://example.com/a.js"


@pytest.mark.parametrize(
    ("path", "text", "lines"),
    [
        (
            "a.py",
            "total = 1  # total\n'total'\n# total\nf'{total}'\nsubtotal\nétotal\na.total",
            [1, 4, 7],
        ),
        ("a.tsx", "<p>total</p>;\n`${total}`;\n`total`;\n/total/", [2]),
        ("a.rs", '/// total\nfn f() { m!(total);\n"total"; }', [2]),
        ("a.cs", '// total\n/*\ntotal */\nGet("http://a", total);', [4]),
        ("a.sh", '# total\necho "${#total}"', [2]),
    ],
)
def test_uses(path, text, lines):
    assert uses(path, text, "total") == lines


def test_uses_still_skips_comments_when_the_tree_is_too_slow(monkeypatch):
    monkeypatch.setattr(source, "LOOKUP_SECONDS", -1)
    assert uses("a.py", "# total\n'total'\ntotal", "total") == [2, 3]


def test_importing_loads_no_grammar():
    code = "import sys, cms.code.parsing.outline; sys.exit('tree_sitter' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
