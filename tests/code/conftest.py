import pytest

from tests.support import commit, repository

CART = '''"""The cart."""

import os

from shop.prices import price_of

LIMIT = int(os.environ.get("CART_LIMIT", "10"))


def parse_cart(text):
    def split_line(line):
        return line.split(",")

    return [split_line(line) for line in text.splitlines()]


class Cart:
    def total(self):
        return sum(map(price_of, self.items))
'''
SHOP_FILES = {
    ".gitignore": "build/\n.env\n",
    "Makefile": "test:\n\tpytest\n\nlint:\n\truff check\n",
    "scripts/deploy.sh": "#!/bin/sh\nrsync -a shop/ staging:shop/\nssh staging restart\n",
    "shop/__init__.py": 'from shop.cart import Cart\n\n__all__ = ["Cart"]\n',
    "shop/cart.py": CART,
    "shop/prices.py": "PRICES = {}\n\n\ndef price_of(item):\n    return PRICES[item]\n",
    "shop/cli.py": (
        "import argparse\n\nfrom shop.cart import parse_cart\n\n"
        "parser = argparse.ArgumentParser()\nparser.add_argument('--dry-run')\n"
        "print(parse_cart('a,b'))\n"
    ),
}


@pytest.fixture
def shop(tmp_path, monkeypatch):
    """A small repository, as the current folder."""
    folder = commit(repository(tmp_path.resolve() / "shop"), "Open the shop", SHOP_FILES)
    monkeypatch.chdir(folder)
    return folder
