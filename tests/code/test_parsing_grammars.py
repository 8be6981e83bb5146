"""Each query file, against a sample that has every form that it reads."""

import pytest

from cms.code.facts import DEFINITION, ENV, EXPORT, FLAG, IMPORT
from cms.code.parsing.grammars import GRAMMARS
from cms.code.parsing.languages import language_of
from cms.code.parsing.outline import outline
from tests.support import ROOT

# Definitions are `scope.name`, under their detail. An import is `name<module`, and so is an
# export that is passed on.
SAMPLES = {
    "cart.py": {
        "function": "parse parse.nested fetch",
        "class": "Cart Cart.Line",
        "method": "Cart.__init__ Cart.total",
        "type": "Id",
        "variable": "json LIMIT FLOOR first rest _cache",
        "field": "Cart.currency Cart.items Cart.low Cart.high",
        IMPORT: "<os.path np<numpy tax<. Cash<..money *<.coupons json<fast <shop.plugins",
        EXPORT: "tax<. Cash<..money *<.coupons json<fast json LIMIT FLOOR first rest Id Cart parse "
        "fetch",
        ENV: "CART_HOME CART_RATE",
        FLAG: "-d --dry-run new-total",
    },
    "cart.js": {
        "function": "total total.nested api.load api.save checkout ids",
        "class": "Cart",
        "method": "Cart.onClick Cart.constructor Cart.size Cart.#hidden Cart.clear",
        "variable": "LIMIT first rest host listen api VERSION API_URL token",
        "field": "Cart.empty Cart.items",
        IMPORT: "fs<node:fs read<node:fs stat<node:fs tax<./tax.js <./setup round<../math "
        "down<../math path<path pick<./util Money<./money parseMoney<./money *<./coupons "
        "rates<./rates <./lazy",
        EXPORT: "Money<./money parseMoney<./money *<./coupons rates<./rates LIMIT first rest Cart "
        "default checkout VERSION sum stat<node:fs",
        ENV: "CART_SIZE API_URL TOKEN",
        FLAG: "-d --dry-run new-checkout",
    },
    "cart.ts": {
        "function": "parse",
        "class": "Cart",
        "method": "Priced.format Cart.constructor Cart.total Cart.add",
        "type": "Priced Id Options Status",
        "module": "Tax",
        "variable": "Tax.RATE url cast",
        "field": "Priced.price Options.strict Status.Open Status.Paid Cart.items Cart.owner",
        IMPORT: "Item<@/items legacy<./legacy Coupon<./coupons",
        EXPORT: "Coupon<./coupons Priced Id Status Tax RATE Cart parse url default",
        ENV: "VITE_URL",
    },
    "Cart.tsx": {
        "function": "Badge Cart Cart.toggle Cart.onSave",
        "type": "Props",
        "field": "Props.title",
        IMPORT: "React<react useState<react",
        EXPORT: "Badge Cart default",
        FLAG: "mini-cart",
    },
    "cart.go": {
        "function": "parse",
        "method": "Pricer.Price Cart.Add",
        "type": "Cart Pricer ID",
        "variable": "Limit floor dry",
        "field": "Cart.Items Cart.spare",
        IMPORT: "<os money<example.com/shop/money *<example.com/shop/dsl",
        EXPORT: "Limit Cart Items Pricer Price ID Add",
        ENV: "CART_HOME",
        FLAG: "dry-run output",
    },
    "cart.rs": {
        "function": "price.nested serve",
        "method": "Priced.price Cart.price",
        "type": "Cart Status Priced Priced.Unit Id",
        "module": "items tests",
        "macro": "cart",
        "variable": "LIMIT HOME",
        "field": "Cart.dry_run Cart.items Status.Open Status.Paid Status.cents",
        IMPORT: "money<crate Cash<crate::money rate<crate::money::tax *<crate::money::tax "
        "Coupon<super::coupons <serde <items *<self",
        EXPORT: "Coupon<super::coupons LIMIT Cart dry_run Status Open Paid cents Priced Unit price "
        "Id cart serve",
        ENV: "CART_HOME CART_RATE",
        FLAG: "dry_run out slow",
    },
    "Cart.java": {
        "class": "Cart Cart.Line",
        "method": "Cart.Cart Cart.total Priced.price Audited.by",
        "type": "Cart.Status Cart.Priced Cart.Audited",
        "field": "Cart.LIMIT Cart.FLOOR Cart.dry Status.OPEN Priced.CENTS Line.sku",
        IMPORT: "List<java.util *<shop.money rate<shop.Tax",
        EXPORT: "Cart LIMIT FLOOR Cart total OPEN Priced CENTS price Line sku Audited by",
        ENV: "CART_HOME",
        FLAG: "-d --dry-run new-total",
    },
    "cart.c": {
        "function": "parse home",
        "type": "cart cart_t status compare",
        "macro": "LIMIT TWICE",
        "variable": "verbose options",
        "field": "cart.count cart.prices cart.on_add status.OPEN status.PAID",
        IMPORT: "<<stdlib.h> <money/tax.h",
        EXPORT: "LIMIT TWICE cart count prices on_add cart_t status OPEN PAID compare verbose "
        "parse",
        ENV: "CART_HOME",
        FLAG: "dry-run",
    },
    "cart.cpp": {
        "function": "core.hidden",
        "class": "core.Cart",
        "method": "Cart.Cart Cart.~Cart Cart.empty Cart.operator== Cart.first Till.open",
        "type": "core.Id core.Status",
        "module": "shop core",
        "field": "Status.Open Cart.count_ Till.count",
        IMPORT: "<cart.h",
        EXPORT: "shop core Id Status Open Cart Cart ~Cart empty operator== first open count",
        ENV: "CART_HOME",
    },
    "cart.rb": {
        "class": "Shop.Cart Admin.Till",
        "method": "Cart.initialize Cart.parse Cart.empty? Cart.blank? Cart.secret Cart.hidden=",
        "module": "Shop",
        "variable": "Shop.LIMIT Shop.FLOOR",
        "field": "Cart.items Cart.owner Cart.@total",
        IMPORT: "<json <./money/tax",
        EXPORT: "Shop LIMIT FLOOR Cart items owner initialize parse empty? blank? Till",
        ENV: "CART_HOME",
        FLAG: "-d --dry-run new_cart",
    },
    "Cart.kt": {
        "function": "total.nested clear",
        "class": "Cart Status Registry",
        "method": "Cart.total Cart.empty",
        "type": "Id Priced",
        "variable": "LIMIT",
        "field": "Cart.owner Cart.count Status.OPEN Registry.lazily",
        IMPORT: "Cash<shop.money *<shop.tax",
        EXPORT: "LIMIT Id Cart owner total empty Priced Status OPEN Registry lazily",
        ENV: "CART_HOME",
    },
    "Cart.swift": {
        "method": "Cart.init Cart.total Priced.format Cart.clear",
        "type": "Id Cart Status Priced",
        "variable": "limit",
        "field": "Cart.items Cart.secret Cart.size Status.open Status.paid Priced.price",
        IMPORT: "<Foundation <Money",
        EXPORT: "limit Id Cart items size init total Status open paid Priced price format",
        ENV: "CART_HOME",
    },
    "Cart.php": {
        "function": "parse",
        "class": "Cart",
        "method": "Cart.__construct Cart.total",
        "type": "Priced Counts Status",
        "variable": "LIMIT FLOOR config",
        "field": "Cart.EMPTY Cart.items Cart.owner Status.Open",
        IMPORT: r"Tax<Shop\Money Cash<Shop\Money round<Shop <./setup.php",
        EXPORT: "LIMIT FLOOR config Cart EMPTY __construct owner Priced Counts Status Open parse",
        ENV: "CART_HOME CART_RATE",
    },
    "Cart.scala": {
        "function": "total.nested",
        "class": "Cart Registry",
        "method": "Cart.total Priced.price",
        "type": "Priced Registry.Id Status",
        "field": "Cart.owner Cart.count Cart.low Cart.high Priced.unit Status.Open Status.Paid",
        IMPORT: "Cash<shop.money Tax<shop.money *<shop.coupons",
        EXPORT: "Cart owner low high total Priced price unit Registry Id Status Open Paid",
        ENV: "CART_HOME",
    },
}


def sample(name):
    return (ROOT / "fixtures/code" / f"{name}.txt").read_text()


def test_every_grammar_has_a_sample():
    assert {language_of(name) for name in SAMPLES} == set(GRAMMARS)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_gives_exactly_its_facts(name):
    parser, facts, damaged = outline(name, sample(name))
    found = {}
    for fact in facts:
        if fact.kind == DEFINITION:
            group, entry = fact.detail, f"{fact.scope}.{fact.name}".lstrip(".")
        else:
            group, entry = fact.kind, f"{fact.name}<{fact.detail}".rstrip("<")
        found.setdefault(group, []).append(entry)
    assert (parser, damaged) == ("tree-sitter", False)
    assert {group: sorted(entries) for group, entries in found.items()} == {
        group: sorted(entries.split()) for group, entries in SAMPLES[name].items()
    }


@pytest.mark.parametrize("name", SAMPLES)
def test_a_name_stands_on_its_line(name):
    lines = sample(name).split("\n")
    for fact in outline(name, sample(name)).facts:
        assert fact.name.strip("*") in lines[fact.line - 1], fact
        assert fact.line <= fact.end < len(lines), fact


@pytest.mark.parametrize("name", SAMPLES)
def test_a_file_cut_anywhere_still_gives_sound_facts(name):
    text = sample(name)
    for end in range(0, len(text), 23):
        for fact in outline(name, text[:end]).facts:
            assert fact.name or fact.detail, (end, fact)
            assert "\n" not in fact.name + fact.scope + fact.detail, (end, fact)
