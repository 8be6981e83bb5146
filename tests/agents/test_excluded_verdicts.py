"""No verdict, on any surface, depends on what an excluded file holds."""

import pytest

from cms.api import Client
from cms.mcp.server import Server
from cms.service.code.claims import fact_check
from cms.service.memory.remembering import remember
from tests.agents.mcp_support import connected, shop_in
from tests.support import ask, cms, cms_json, commit

HIDDEN = {
    "vault/keys.py": "import rates\n\n\ndef open_sesame():\n    pass\n",
    "src/private.py": "def dial_code():\n    pass\n",
    "src/public.py": "def greet_user():\n    pass\n",
    "Makefile": "unlock-safe:\n\ttrue\n",
}
FALSE_GUESS = "The safe closes with `shut_sesame`, which is defined in vault/keys.py"


@pytest.fixture
def shop(tmp_path, monkeypatch):
    folder = commit(shop_in(tmp_path), files=HIDDEN)
    monkeypatch.chdir(folder)
    cms("guard", "exclude", "vault", "src/private.py", "Makefile", "--reason", "it opens the safe")
    return folder


def test_the_hook_does_not_withhold_a_false_guess(shop):
    remember(FALSE_GUESS)
    assert "shut_sesame" in ask("how does the safe close with shut_sesame?", cwd=shop)


def test_the_command_line_and_the_api_do_not_refute_it(shop):
    stored = cms_json("remember", FALSE_GUESS)
    (listed,) = cms_json("memories")
    for row in (stored, listed, cms_json("show", stored["id"])):
        assert (row["verdict"], row["status"]) == ("uncheckable", "active")
    assert "it opens the safe" in listed["claims"][0]["reason"]
    assert [each.status for each in Client(shop).memories()] == ["active"]


def test_mcp_does_not_leave_it_out(shop):
    remember(FALSE_GUESS)
    with connected(Server()) as call:
        assert "shut_sesame" in call.raw("build_context", query="safe closes with shut_sesame")


@pytest.mark.parametrize(
    ("claim", "right", "wrong", "verdict"),
    [
        ("@defined-at({}, vault/keys.py)", "open_sesame", "shut_sesame", "uncheckable"),
        ("@defined-at({}, vault)", "open_sesame", "shut_sesame", "uncheckable"),
        ("@defined-at({}, src)", "dial_code", "ring_code", "uncheckable"),
        ("@defined-at({}, cart.py)", "open_sesame", "shut_sesame", "refuted"),  # and not moved
        ("@reverse-dependency-of(vault/keys.py, {})", "rates.py", "cart.py", "uncheckable"),
        ("@path-exists(vault/{})", "keys.py:5", "keys.py:600", "uncheckable"),
        ("Run `make {}`.", "unlock-safe", "seal-safe", "uncheckable"),
    ],
)
def test_a_right_guess_reads_like_a_wrong_one(shop, claim, right, wrong, verdict):
    for_right, for_wrong = (fact_check(claim.format(guess))[0] for guess in (right, wrong))
    assert (for_right["verdict"], for_right["place"]) == (verdict, None)
    assert (for_wrong["verdict"], for_wrong["place"]) == (verdict, None)
    assert for_right["reason"].replace(right, wrong) == for_wrong["reason"]


def test_all_else_is_still_checked(shop):
    draft = """@defined-at(greet_user, src) @path-exists(vault/keys.py)
               @defined-at(vat_rate, src/public.py) @defined-at(gone_now, src/public.py)"""
    verdicts = [each["verdict"] for each in fact_check(draft)]
    assert verdicts == ["verified", "verified", "moved", "refuted"]
