import pytest
from hypothesis import given
from hypothesis import strategies as st

from cms.code.claims.claim import HEDGED, IMPLIED, MALFORMED, STATED, TENTATIVE, USED
from cms.code.claims.prose import claims_in

PARSE = "@defined-at(parse_cart, shop/cart.py)"
TOTAL = "@defined-at(Cart.total, shop/cart.py)"


def claimed(text):
    return " ".join(str(found.claim) for found in claims_in(text))


def stances(text):
    return [found.claim.stance for found in claims_in(text)]


@pytest.mark.parametrize(
    "written",
    [
        *("@defined-at(parse_cart, shop/cart.py:42)", "@exported-from(total, a.ts)"),
        *("@reexported-via(total, index.ts)", "@env-read-at(PORT, a.js)", "@runnable(test)"),
        *("@flag-read-at(--verbose, cli.py)", "@reverse-dependency-of(a.py, b.py)"),
        *("@path-exists(docs/my notes.md)", "@path-exists(app/(shop)/page.tsx)"),
        *("@runnable(make test)", "@runnable(pnpm --filter web run build, apps)"),
    ],
)
def test_a_written_claim_reads_back_as_it_is_and_is_never_hedged(written):
    text = f"# Examples\nNot long ago, e.g. `{written}`."
    assert (claimed(text), stances(text)) == (written, [STATED])


def test_a_written_claim_may_be_spelled_loosely():
    text = "<!--\n\n@Defined_At (`parse_cart(a, b)` ,\n 'shop/cart.py#L4-L9') -->"
    assert claimed(text) == "@defined-at(parse_cart, shop/cart.py:4)"


@pytest.mark.parametrize(
    "text", ["@defined-at(total)", "@path-exists()", "@env-read-at(A, b.py", "@runnable(ls -l)"]
)
def test_a_malformed_claim_is_not_passed_over(text):
    assert stances(text) == [MALFORMED]


@pytest.mark.parametrize(
    ("text", "expected", "stance"),
    [
        ("`parse_cart` is defined in shop/cart.py.", PARSE, STATED),
        ("parse_cart() lives in `shop/cart.py`", PARSE, STATED),
        ("- The **parse_cart** function is\n  now defined in\n  shop/cart.py", PARSE, STATED),
        ("`parse_cart` is defined in shop/cart.py and must not be moved.", PARSE, STATED),
        ("It was renamed, so `parse_cart` lives in shop/cart.py", PARSE, STATED),
        ("`parse_cart(text, strict=True)` in shop/cart.py adds a line", PARSE, IMPLIED),
        ("See shop/cart.py::parse_cart", PARSE, IMPLIED),
        ("shop/cart.py's `parse_cart` is slow", PARSE, IMPLIED),
        ("The call to `parse_cart` in shop/cart.py is slow", PARSE, USED),
        ("`Cart.total` is in [the cart](shop/cart.py)", TOTAL, IMPLIED),
        ("`shop/cart.py::Cart::total`", TOTAL, IMPLIED),
        ("`total` (shop/cart.py:42)", "@defined-at(total, shop/cart.py:42)", IMPLIED),
        ("`total` in cart.py at line 7", "@defined-at(total, cart.py:7)", IMPLIED),
        ("See the Cart class in cart.py", "@defined-at(Cart, cart.py)", IMPLIED),
        ("The function total is defined in cart.py", "@defined-at(total, cart.py)", STATED),
        ("The `total` method is defined in cart.py", "@defined-at(total, cart.py)", STATED),
        ("I added `parse_cart` to shop/cart.py.", PARSE, USED),
        ("\x1b[1m`parse_cart`\x1b[0m can be found in shop/cart.py", PARSE, IMPLIED),
        ("CartLine is defined in cart.py", "@defined-at(CartLine, cart.py)", STATED),
        ("`my_total` is defined in cart.py", "@defined-at(my_total, cart.py)", STATED),
        ("a.py defines `b` and `c`.", "@defined-at(b, a.py) @defined-at(c, a.py)", STATED),
        ("useCart is exported from a.ts", "@exported-from(useCart, a.ts)", STATED),
        (
            "`b` is defined in b.ts and re-exported via index.ts",
            "@reexported-via(b, index.ts) @defined-at(b, b.ts)",
            STATED,
        ),
        ("SHOP_URL is read in env.py", "@env-read-at(SHOP_URL, env.py)", STATED),
        ("cli.py reads `--dry-run`.", "@flag-read-at(--dry-run, cli.py)", STATED),
        ("The `quick_pay` flag is read in pay.py", "@flag-read-at(quick_pay, pay.py)", STATED),
        ("api.py imports shop/cart.py", "@reverse-dependency-of(api.py, shop/cart.py)", STATED),
        ("cart.py is imported by api.py", "@reverse-dependency-of(api.py, cart.py)", STATED),
        ("Look at cart.py:42-50.", "@path-exists(cart.py:42)", STATED),
        ("Prices live in shop/prices.json", "@path-exists(shop/prices.json)", STATED),
        ("[Notes](docs/our%20notes.md#top)", "@path-exists(docs/our notes.md)", STATED),
        ("@docs/style.md", "@path-exists(docs/style.md)", STATED),
        ("OAuth lives in auth.py", "@path-exists(auth.py)", IMPLIED),
        ("Set `strict` in tsconfig.json", "@path-exists(tsconfig.json)", IMPLIED),
        ("请看 `shop/größe.py`。", "@path-exists(shop/größe.py)", IMPLIED),
        (r"See `shop\cart.py`", r"@path-exists(shop\cart.py)", IMPLIED),
        ("See shop/ and `src/api`", "@path-exists(shop/) @path-exists(src/api)", IMPLIED),
        ("Never edit `gen/api.ts` by hand.", "@path-exists(gen/api.ts)", IMPLIED),
        ("Always run `make lint` before you add a file.", "@runnable(make lint)", IMPLIED),
        ("Don't push without running `make lint`.", "@runnable(make lint)", IMPLIED),
        ("Generate types: `npm run types`", "@runnable(npm run types)", IMPLIED),
        ("# Adding a page\n```sh\nmake docs\n```", "@runnable(make docs)", IMPLIED),
        (
            "Run make test, then npm run e2e.",
            "@runnable(make test) @runnable(npm run e2e)",
            IMPLIED,
        ),
        ("# Examples\n# Layout\nSee `shop/a.py`", "@path-exists(shop/a.py)", IMPLIED),
        ("Do not guess. Read `shop/a.py`", "@path-exists(shop/a.py)", IMPLIED),
    ],
)
def test_a_sentence_makes_its_claims_and_no_others(text, expected, stance):
    assert (claimed(text), set(stances(text))) == (expected, {stance})


@pytest.mark.parametrize(
    "text",
    [
        "See https://example.com/shop/cart.py, github.com/a/b.go and [it](https://a.org/b.md).",
        "Send `application/json` or text/html to `/api/carts` and/or `tools/call`.",
        "Fork `acme/shop`, install @acme/ui and `@acme/ui/index.js`, push `feature/carts`.",
        "Node.js 20.1.0 with Next.js and `vue.js`, e.g. v1.2.c",
        "`console.log`, `process.env`, `res.json` and `os.path`",
        "`src/**/*.ts`, *_test.go, `tests/<name>.py`, `src/{a,b}.py`, `.test.ts`, `src/.../a.py`",
        "`~/.claude/settings.json` and ~/notes.md and `$HOME/a.py`",
        "Run make again, run just the tests, and `make sure it works`. Use npm run to list them.",
        "```python\nopen('shop/cart.py')  # make test\n```",
        "```\nshop/cart.py    # the cart\nmake sure of it\n```",
        "src/pages/[slug].ts",
        "<!-- see shop/cart.py -->",
        "[Report it](../../issues/new) or [go up](#top)",
    ],
)
def test_what_only_looks_like_a_claim_is_none(text):
    assert claimed(text) == ""


@pytest.mark.parametrize(
    "text",
    [
        *("Name it well, e.g. `shop/tax.py`.", "Modules such as `shop/a.py`, `shop/b.py`"),
        *("`shop/foo.py`", "`pytest tests/path/to/a.py`", "`my_thing` in shop/cart.py"),
        *("Run a single test: `pytest tests/test_tax.py`", "`pnpm --filter my-app build`"),
        *("Create `shop/tax.py`.", "Add `tax_of` in shop/cart.py", "Add a `make tax` target"),
        *("Reports are written to docs/report.md", "`shop/api.py` is generated."),
        *("Read `docs/local.md` if present.", "`shop/local.py` (optional)", "If `shop/a.py` is"),
        *("There is no `shop/tax.py`.", "Never run `make nuke`.", "`tax` is not in shop/cart.py"),
        *("`shop/tax.py` does not exist.", "`tax` is no longer defined in shop/cart.py"),
        *("`tax` was moved from shop/cart.py", "`tax` used to live in shop/cart.py"),
        *("We removed `make tax`.", "- `shop/tax.py` — deleted in v2", "Is `tax` in shop/a.py?"),
        *("Taxes will live in shop/tax.py", "In the upstream repo, see `shop/tax.py`"),
        *("## Roadmap\n### Taxes\n- `shop/tax.py`", "**Removed**\n\n`make tax`"),
        *("It creates these:\n\n- `shop/a.py`\n- `shop/b.py`", "- Planned\n  - `shop/tax.py`"),
        "| Old name | Why |\n|---|---|\n| `shop/tax.py` | slow |",
        "See `.claude/settings.local.json`",
        "For example:\n```sh\nmake tax\n```",
        "```sh\n# Run one test\npytest tests/test_tax.py\n```",
        "Write claims as `@defined-at(name, file)`.",
    ],
)
def test_what_a_text_does_not_commit_to_is_hedged(text):
    assert set(stances(text)) in ({HEDGED}, {TENTATIVE})


def test_a_hedge_ends_with_its_clause():
    assert stances("Use `make test`, not `make check`.") == [IMPLIED, HEDGED]
    assert stances("Don't use `make check`; run `make test`.") == [HEDGED, IMPLIED]
    assert stances("`shop/api.py` is generated by `tools/gen.py`") == [TENTATIVE, IMPLIED]
    assert stances("Files (e.g. `shop/a.py`) share `shop/base.py`") == [HEDGED, IMPLIED]
    assert stances("- Planned\n  - `shop/a.py`\n- `shop/b.py`") == [HEDGED, IMPLIED]


def test_a_plain_word_may_be_no_name_and_its_path_stands_apart():
    text = "Routing is defined in shop/app.py"
    assert claimed(text) == "@defined-at(Routing, shop/app.py) @path-exists(shop/app.py)"
    assert stances(text) == [HEDGED, STATED]


def test_a_shell_block_is_followed_as_a_reader_would():
    text = """```bash
cd web
npm run \\
  build  # fast

make test FILE=<your file>
cd api && make run
just fmt
if [ -f a.sh ]; then
  sh a.sh
fi
cat <<EOF
make nothing
EOF
```
```console
$ make docs
make output
```

    make indented
"""
    assert [(str(found.claim), found.line) for found in claims_in(text)] == [
        ("@runnable(npm run build, web)", 3),
        ("@runnable(make test)", 6),
        ("@runnable(make run, api)", 7),
        ("@runnable(just fmt)", 8),
        ("@runnable(make docs)", 17),
        ("@runnable(make indented)", 21),
    ]


def test_checking_can_be_switched_off():
    text = """a1.py

- b1.py <!-- cms: ignore -->
- a2.py

<!-- cms: ignore -->
- b2.py
- b3.py

a3.py, and `<!-- cms: off -->` is only quoted
<!-- cms: ignore -->
```sh
sh b4.sh
```
<!-- cms: off -->
# b5.py
@path-exists(b6.py)
<!-- cms: on -->
a4.py
"""
    assert [found.claim.path for found in claims_in(text)] == ["a1.py", "a2.py", "a3.py", "a4.py"]


def test_links_and_dotted_paths_are_seen_from_the_document():
    found = claims_in("[a](a.md), `../b.py`, @c.md and `shop/d.py`", "docs")
    assert [each.claim.folder for each in found] == ["docs", "docs", "docs", ""]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_claim_has_its_line_and_words(ending):
    text = "\ufeff# Shop\n\nIt is small.\nSo `total` lives in\ncart.py today.".replace("\n", ending)
    [found] = claims_in(text)
    assert (found.line, found.words) == (4, "`total` lives in\ncart.py")


PIECES = [*"`[]()<>|#*@:\n ", "```", "<!--", "-->", "cms: ignore", "a/b.py", "x_y", " in ", "İ"]


@given(st.lists(st.sampled_from([*PIECES, "@defined-at(", "make test", "\n- ", "\n---\n"])))
def test_any_text_gives_claims_on_its_own_lines(pieces):
    text = "".join(pieces)
    for found in claims_in(text):
        assert found.words.split()[0] in text.split("\n")[found.line - 1]
