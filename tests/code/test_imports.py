"""From an import as it is written to the project's files."""

import re

import pytest

from cms.code.facts import IMPORT
from cms.code.imports import import_words, resolve, shares_scope
from cms.code.parsing.outline import outline

PROJECT = dict.fromkeys(
    """
    src/shop/__init__.py src/shop/cart.py src/shop/io/__init__.py src/shop/io/json.py
    tools/helper.py tools/csv.py tests/conftest.py
    web/tsconfig.json web/src/tax.ts web/src/path.ts web/src/react.ts web/src/a.css
    web/src/cart/index.tsx web/src/cart/cart.service.ts packages/ui/src/index.ts
    api/money/cash.go api/money/tax.go api/money/tax_test.go
    core/src/lib.rs core/src/cart.rs core/src/cart/line.rs core/src/tax/mod.rs
    c/cart.h c/include/shop/tax.h c/compat/stdio.h
    gem/lib/shop/cart.rb gem/lib/shop/json.rb php/setup.php
    ios/Sources/Money/Cash.swift bin/lib.sh lib/shop/line_item.ex lua/shop/init.lua
    app/lib/tax.dart infra/net/main.tf
    """.split(),
    "",
) | {
    "web/package.json": '{"dependencies": {"react": "19"}}',
    "packages/ui/package.json": '{"name": "@shop/ui"}',
    "api/go.mod": "module example.com/shop\n",
    "core/Cargo.toml": '[package]\nname = "shop-core"\n',
    "jvm/src/main/java/shop/Tax.java": "package shop;\n",
    "jvm/src/main/java/shop/Money.kt": "package shop\nfun Int.cents() = 1\n",
    "jvm/src/main/java/other/List.java": "package other;\n",
    "php/src/Cart.php": "<?php\nnamespace App\\Models;\n",
    "app/pubspec.yaml": "name: shop\n",
}

CASES = [
    ("tests/a.py", "import shop.cart", "src/shop/cart.py"),
    ("tests/a.py", "from shop import cart as c", "src/shop/cart.py src/shop/__init__.py"),
    ("tests/a.py", "from shop.cart import *", "src/shop/cart.py"),
    ("src/shop/io/a.py", "from ..cart import parse", "src/shop/cart.py"),
    ("src/shop/io/a.py", "from . import VERSION", "src/shop/io/__init__.py"),
    ("src/shop/io/a.py", "import json", ""),
    ("src/shop/a.py", "from ..... import cart", ""),
    ("tools/a.py", "import helper", "tools/helper.py"),
    ("tests/a.py", "import csv", ""),
    ("web/src/a.ts", "import './tax.js'", "web/src/tax.ts"),
    ("web/src/a.ts", "import './cart'", "web/src/cart/index.tsx"),
    ("web/src/a.ts", "import './cart/cart.service'", "web/src/cart/cart.service.ts"),
    ("web/src/a.ts", "import './a.css?inline'", "web/src/a.css"),
    ("web/src/cart/a.ts", "export * from '@/tax'", "web/src/tax.ts"),
    ("web/src/cart/a.ts", "import 'tax'", "web/src/tax.ts"),
    ("web/src/a.vue", "import {B} from '@shop/ui'", "packages/ui/src/index.ts"),
    ("web/src/a.ts", "import '@other/ui'", ""),
    ("web/src/a.ts", "import 'react'", ""),
    ("web/src/a.js", "require('path')", ""),
    ("api/a.go", 'import "example.com/shop/money"', "api/money/cash.go api/money/tax.go"),
    ("api/a.go", 'import "example.com/shopping/money"', ""),
    ("core/src/lib.rs", "mod tax;", "core/src/tax/mod.rs"),
    ("core/src/cart.rs", "mod line;", "core/src/cart/line.rs"),
    ("core/src/tax/mod.rs", "use crate::cart::line::Line;", "core/src/cart/line.rs"),
    ("core/src/cart/line.rs", "use super::super::tax;", "core/src/tax/mod.rs"),
    ("core/src/cart/line.rs", "use super::Cart;", "core/src/cart.rs"),
    ("core/src/cart/line.rs", "mod tests { use super::*; }", ""),
    ("core/tests/a.rs", "use shop_core::cart::Cart;", "core/src/cart.rs"),
    ("core/src/lib.rs", "use std::cart;", ""),
    ("jvm/A.java", "import static shop.Tax.rate;", "jvm/src/main/java/shop/Tax.java"),
    ("jvm/A.java", "import java.util.List;", ""),
    ("jvm/src/test/java/a/A.kt", "import shop.cents", "jvm/src/main/java/shop/Money.kt"),
    ("jvm/src/main/java/a/A.scala", "import other._", "jvm/src/main/java/other/List.java"),
    ("c/a.c", '#include "cart.h"\n', "c/cart.h"),
    ("c/a.cpp", "#include <shop/tax.h>\n", "c/include/shop/tax.h"),
    ("c/a.c", "#include <stdio.h>\n", ""),
    ("gem/spec/a.rb", "require 'shop/cart'", "gem/lib/shop/cart.rb"),
    ("gem/lib/shop/a.rb", "require_relative 'json'", "gem/lib/shop/json.rb"),
    ("gem/lib/shop/a.rb", "require 'json'", ""),
    ("php/a.php", "<?php use App\\Models\\Cart;", "php/src/Cart.php"),
    ("php/a.php", "<?php use Vendor\\Cart;", ""),
    ("php/src/a.php", "<?php require __DIR__ . '/../setup.php';", "php/setup.php"),
    ("ios/Tests/A/A.swift", "import Money", "ios/Sources/Money/Cash.swift"),
    ("bin/a.sh", 'source "$HERE/lib.sh"', "bin/lib.sh"),
    ("test/a.exs", "alias Shop.LineItem", "lib/shop/line_item.ex"),
    ("a.lua", "require('shop')", "lua/shop/init.lua"),
    ("app/test/a.dart", "import 'package:shop/tax.dart';", "app/lib/tax.dart"),
    ("infra/a.tf", 'source = "./net"', "infra/net/main.tf"),
]


class Files:
    exists = PROJECT.__contains__
    text = PROJECT.get

    def ending_with(self, ending):
        return [path for path in PROJECT if f"/{path}".endswith(f"/{ending}")]

    def in_folder(self, folder):
        return [path for path in PROJECT if path.rpartition("/")[0] == folder]


@pytest.mark.parametrize(("importer", "text", "expected"), CASES)
def test_an_import_resolves(importer, text, expected):
    (fact,) = (fact for fact in outline(importer, text).facts if fact.kind == IMPORT)
    assert resolve(importer, fact, Files()) == expected.split()


def test_an_importer_from_outside_holds_one_of_the_words():
    for importer, text, expected in CASES:
        for path in expected.split():
            home = path.removesuffix(".rs") if path.endswith(".rs") else path.rpartition("/")[0]
            if not importer.startswith(f"{home}/"):
                assert set(import_words(path)) & set(re.findall(r"\w+", text)), (path, text)


def test_which_folders_are_one_scope():
    assert [path for path in ("a.go", "A.kt", "a.py", "a.md") if shares_scope(path)] == [
        "a.go",
        "A.kt",
    ]
