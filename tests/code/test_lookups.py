"""`cms symbol` and `cms file`."""

import pytest

from cms.service.syncing import sync
from tests.support import SHOP, Transcript, cms, cms_json, write


def lines(rows):
    return [f"{row['path']}:{row['line']}" for row in rows]


def test_a_name_has_its_definitions_and_users(shop):
    write(shop, {"notes.py": "# parse_cart is slow\nlabel = 'parse_cart'\n"})
    found = cms_json("symbol", "parse_cart")
    assert lines(found["definitions"]) == ["shop/cart.py:10"]
    assert lines(found["users"]) == ["shop/cli.py:3", "shop/cli.py:7"]
    assert [user["kind"] for user in found["users"]] == ["import", "reference"]
    assert "def parse_cart(text):" in cms("symbol", "parse_cart").stdout
    assert cms_json("symbol", "parse_cart", "-n", 1)["more"]


@pytest.mark.parametrize(
    ("query", "place"),
    [
        ("Cart.total", "shop/cart.py:18"),
        ("shop.cart.parse_cart()", "shop/cart.py:10"),
        ("shop/cart.py:12", "shop/cart.py:11"),
        ("shop/cart.py:14", "shop/cart.py:10"),
        ("lint", "Makefile:4"),
    ],
)
def test_other_ways_to_name_it(shop, query, place):
    assert lines(cms_json("symbol", query)["definitions"]) == [place]


def test_a_variable_is_found_where_it_is_read(shop):
    assert [(u["kind"], u["line"]) for u in cms_json("symbol", "CART_LIMIT")["users"]] == [
        ("env", 7)
    ]


def test_nothing_found_is_no_failure_and_a_wrong_path_is(shop):
    assert cms_json("symbol", "nothing")["definitions"] == []
    assert "No definition holds" in cms("symbol", "shop/cart.py:1").stderr
    assert "There is no gone.py" in cms("symbol", "gone.py:1", code=1).stderr
    assert "There is no gone.py" in cms("file", "gone.py", code=1).stderr
    assert "is outside" in cms("file", "../elsewhere.py", code=1).stderr


def test_a_file_has_its_dependents_from_any_folder(shop, home):
    ways = [
        ("cart.py", shop / "shop"),
        ("shop/cart.py", shop / "shop"),
        (shop / "shop/cart.py", home),
    ]
    for path, cwd in ways:
        found = cms_json("file", path, cwd=cwd)
        assert (found["path"], found["imports"]) == ("shop/cart.py", ["shop/prices.py"])
        assert found["dependents"] == ["shop/__init__.py", "shop/cli.py"]


def test_in_a_go_package_a_dependent_is_one_that_uses_the_file(shop):
    write(
        shop,
        {
            "go.mod": "module example.com/shop\n",
            "tax/vat.go": "package tax\n\nfunc Vat() int { return 20 }\n",
            "tax/duty.go": "package tax\n\nfunc Duty() int { return Vat() }\n",
            "a.go": 'package main\n\nimport "example.com/shop/tax"\n\nvar a = tax.Vat()\n',
            "b.go": 'package main\n\nimport "example.com/shop/tax"\n\nvar b = tax.Duty()\n',
        },
    )
    assert cms_json("file", "tax/vat.go")["dependents"] == ["a.go", "tax/duty.go"]


def test_excluded_code_is_left_out_with_a_warning(shop):
    cms("guard", "exclude", "shop/prices.py", "--reason", "Prices are confidential")
    for arguments in (
        ["symbol", "price_of"],
        ["symbol", "shop/prices.py:5"],
        ["file", "shop/prices.py"],
    ):
        done = cms(*arguments)
        assert "Prices are confidential" in done.stderr
        assert "(item)" not in done.stdout
        assert cms_json(*arguments)["warnings"]
    assert cms_json("file", "shop/prices.py")["rules"][0]["kind"] == "exclude"


def test_a_project_that_is_not_on_this_machine_still_has_its_sessions():
    Transcript().prompt("Round the totals to whole cents").edit(f"{SHOP}/sums.py").save()
    sync()
    found = cms_json("file", "sums.py", "-p", SHOP)
    assert (found["exists"], found["sessions"][0]["request"][:9]) == (None, "Round the")
    assert "no folder on this machine" in cms("symbol", "x", "-p", SHOP, code=1).stderr
