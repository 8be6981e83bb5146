"""Announced changes: leases, approvals, and what they let through the guard."""

import json
from pathlib import Path

import pytest

from cms import clock, paths
from cms.code.guard.leases import open_leases
from cms.errors import CmsError, UsageError
from cms.service.code.changing import announce, approve, close, list_leases
from cms.service.code.guarding import add_rules
from tests.code.test_guard import denial, shop
from tests.support import cms, cms_json, configure, git

__all__ = ["shop"]
pytestmark = pytest.mark.usefixtures("shop")
WHY = "round VAT for each line"


def history(path):
    return [(each["event"], each["reason"]) for each in cms_json("file", path)["history"]]


def test_a_lease_gives_its_reason_to_the_files_history(shop):
    lease = cms_json("change", "edit", "src/cart.py", "--reason", WHY)
    assert (lease["status"], lease["notes"], lease["warnings"]) == ("open", [], [])
    assert lease["dependents"] == ["src/view.py"]
    assert [each["id"] for each in cms_json("change", "list")] == [lease["id"]]
    assert [each.reason for each in open_leases(str(shop))] == [WHY]
    Path("src/cart.py").write_text("changed = True\n")
    assert cms_json("change", "done", "-r", "all went well")["status"] == "done"
    assert {("leased", WHY), ("edited", WHY), ("released", "all went well")} <= set(
        history("src/cart.py")
    )
    assert "No lease is open" in cms("change", "done", code=1).stderr


def test_an_approval_lets_that_change_alone_through(shop, tmp_path):
    add_rules("protect", ["src"], "audited")
    git(shop, "worktree", "add", tmp_path / "fix")
    printed = cms("change", "edit", "src/pay.py", "-r", WHY, CLAUDECODE="1").stdout
    asked = f"cms change approve {list_leases(limit=1)[0]['id']}"
    assert "pending" in printed and asked in printed and "audited" in printed
    assert asked in denial("Edit", file_path="src/pay.py")
    assert "never approved" in cms("change", "done", code=1).stderr
    assert "Only a person" in cms("change", "approve", code=1, CLAUDECODE="1").stderr

    assert cms_json("change", "approve", cwd=tmp_path / "fix")["status"] == "approved"
    assert not denial("Edit", file_path="src/pay.py")
    assert not denial("Bash", command="sed -i s/1/2/ src/pay.py")
    assert denial("Bash", command="rm src/pay.py")
    assert denial("Edit", file_path="src/cart.py")
    assert denial("Edit", file_path=tmp_path / "fix/src/pay.py")
    approve(list_leases(limit=1)[0]["id"])  # a second time is no news
    close(done=False)
    assert denial("Edit", file_path="src/pay.py")
    told = [event for event, reason in history("src/pay.py") if reason == WHY]
    assert told == ["abandoned", "approved", "leased"]
    assert "approved" in cms("file", "src/pay.py").stdout


def test_an_approved_move_goes_only_where_it_said_and_takes_its_rule_along():
    add_rules("protect", ["src/pay.py"], "audited")
    lease = announce("move", "src", WHY, destination="lib")
    assert lease["status"] == "pending"
    approve("src")
    assert denial("Bash", command="mv src elsewhere")
    assert not denial("Bash", command="git mv src lib")
    git(".", "mv", "src", "lib")
    assert close(lease["id"][:4], done=True)["warnings"] == []
    assert "audited" in denial("Edit", file_path="lib/pay.py")


def test_create_and_delete():
    add_rules("protect", ["src"], "audited")
    announce("create", "src/new.py", WHY)
    assert "imported by src/view.py" in announce("delete", "src/cart.py", WHY)["warnings"][-1]
    with pytest.raises(CmsError, match="Several leases"):
        approve()
    approve("src/new.py"), approve("src/cart.py")
    assert not denial("Bash", command="touch src/new.py && rm src/cart.py")
    assert denial("Bash", command="rm -r src")
    assert "does not seem to have been made" in close("src/new.py", done=True)["warnings"][0]


def test_no_lease_lifts_an_exclusion():
    add_rules("protect", ["secrets"], "audited")
    announce("edit", "secrets", WHY)
    approve()
    add_rules("exclude", ["secrets/*.txt"], "credentials")
    assert denial("Edit", file_path="secrets/token.txt")
    for action, path in (("edit", "secrets/token.txt"), ("delete", "secrets")):
        with pytest.raises(CmsError, match="credentials"):
            announce(action, path, WHY)


def test_a_lease_expires_and_approval_restarts_its_clock():
    def age(minutes):
        values = json.loads(Path(paths.guard()).read_text())
        values["leases"][0]["expires_at"] -= minutes * 60 * clock.SECOND
        Path(paths.guard()).write_text(json.dumps(values))

    add_rules("protect", ["src"], "audited")
    announce("edit", "src/pay.py", WHY, expires="30m")
    age(20)
    approve()
    age(20)
    assert not denial("Edit", file_path="src/pay.py")
    age(20)
    assert denial("Edit", file_path="src/pay.py")
    assert list_leases(limit=9) == []
    assert "expired" in dict(history("src/pay.py"))["abandoned"]


def test_it_warns_of_another_lease_and_of_a_protected_import():
    add_rules("protect", ["src/pay.py"], "audited", hops=1)
    first = announce("edit", "src/cart.py", WHY)
    assert first["status"] == "open" and "imports src/pay.py" in first["warnings"][0]
    assert first["id"] in announce("edit", "cart.py", "another aim", project="src")["warnings"][0]


@pytest.mark.parametrize(
    "reason", ["", "  ", "fix", "fix !!", "bug-fix", "修复", "リファクタリング", "แก้ไข"]
)
def test_a_reason_of_one_word_is_refused(reason):
    with pytest.raises(UsageError, match="more than one word"):
        announce("edit", "src/pay.py", reason)


@pytest.mark.parametrize(
    "reason", ["fix rounding", "修复连接超时", "税率を直す", "แก้ไขการปัดเศษภาษี"]
)
def test_two_words_will_do_in_any_script(reason):
    assert announce("edit", "src/pay.py", reason)["reason"] == reason


@pytest.mark.parametrize(
    ("action", "path", "options", "message"),
    [
        ("edit", "src/none.py", {}, "does not exist"),
        ("create", "src/pay.py", {}, "exists already"),
        ("move", "src/pay.py", {"destination": "src/cart.py"}, "would replace"),
        ("move", "src/pay.py", {"destination": "../pay.py"}, "outside"),
        ("edit", "src/pay.py", {"expires": "soon"}, "--expires"),
    ],
)
def test_what_cannot_be_done_is_refused(action, path, options, message):
    with pytest.raises(CmsError, match=message):
        announce(action, path, WHY, **options)
    assert list_leases(limit=9) == []


def test_leases_work_without_a_usable_database():
    configure("")
    Path(paths.database()).write_bytes(b"junk" * 999)
    add_rules("protect", ["src"], "audited")
    assert "damaged" in announce("edit", "src/pay.py", WHY)["warnings"][-1]
    approve()
    assert not denial("Edit", file_path="src/pay.py")
    assert close(done=True)["status"] == "done"
