"""Work on a long line is linear: were it quadratic, the cap on processor time would end it."""

import re

import pytest

pytest.importorskip("resource")

from benchmarks import long_lines
from benchmarks.regexes.capped import CAPS, cap_of
from benchmarks.regexes.collecting import uses
from benchmarks.regexes.pumping import Pump, pumps
from tests.support import repository


@pytest.mark.parametrize("door", long_lines.DOORS)
def test_ten_megabytes_of_blanks(door, home):
    shop = repository(home / "shop")
    ended = long_lines.DOORS[door](shop, long_lines.line_of("blanks"))
    assert (ended.code, long_lines.fault_of(ended)) == (2 if door == "remember" else 0, "")


def test_a_pattern_is_pumped_where_it_would_backtrack():
    found = pumps(re.compile(r"<!--[ab]*-->"))
    assert {Pump("<!--", "b", "\0"), Pump("", "<!--", "")} <= set(found)


def test_each_stated_cap_belongs_to_a_pattern_in_use():
    assert set(map(cap_of, uses())) == {"", *CAPS.values()}
