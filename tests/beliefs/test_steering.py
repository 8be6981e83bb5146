"""A person's word, decay and pruning."""

import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cms import clock, paths
from cms.beliefs import lifecycle
from cms.service import care
from cms.service.listing import instincts
from cms.service.previewing import context
from cms.service.steering import confirm, decay, prune, reject
from cms.service.syncing import sync
from tests.support import SHOP, Transcript, ask, cms, cms_json, contents, hook, proven, sessions


def only():
    (instinct,) = instincts()
    return instinct


def works_on(days):
    """The project goes on, a session every ten days, without running anything."""
    for day in range(11, days + 2, 10):
        Transcript(f"day{day}", day=day).prompt("hello").save()
    sync()


@given(st.lists(st.sampled_from(list(lifecycle.WEIGHTS))), st.sampled_from(list(lifecycle.WEIGHTS)))
def test_a_vote_moves_confidence_its_own_way(votes, vote):
    before, after = lifecycle.confidence(votes), lifecycle.confidence([*votes, vote])
    assert 0 <= after < 1
    assert after >= before if lifecycle.WEIGHTS[vote] > 0 else after <= before


def test_a_rejection_lasts_through_new_evidence_a_rebuild_and_a_repair():
    proven("pytest")
    sync()
    assert cms_json("instincts", "reject", only()["id"][:6])["status"] == "retired"
    assert ask("run the tests") == ""
    proven("pytest -q", sessions=5)
    sync(force=True)
    assert (only()["status"], hook("SessionStart")) == ("retired", "")
    shutil.rmtree(paths.transcripts())
    damaged = care.snapshots.set_aside()
    assert care.salvage(damaged)
    sync()
    assert only()["status"] == "retired"
    assert confirm(only()["id"])["status"] == "active"


def test_a_confirmation_outlasts_failures_and_disuse():
    proven("make deploy", sessions=1)
    sync()
    assert "Confirmed" in cms("instincts", "confirm", only()["id"]).stdout
    for session in sessions(3, day=2):
        session.run("make deploy", exit=2)
    works_on(300)
    assert decay()["decayed"] == prune()["pruned"] == 0
    assert (only()["status"], only()["confidence"]) == ("active", 0.95)
    assert "make deploy" in hook("SessionStart")


def test_a_decision_follows_an_instinct_into_a_merge():
    Transcript("b", day=5).prompt("don't push directly to main").save()
    sync()
    rejected = reject(only()["id"])["id"]
    Transcript("a").prompt("never push to main").save()
    sync()
    assert (only()["status"], only()["sessions"]) == ("retired", 2)
    assert cms_json("show", rejected)["id"] == only()["id"]


def test_an_injected_command_that_is_no_instinct_can_be_rejected():
    proven("./tools/rekey", "Rotate the signing key", sessions=1)
    sync()
    (item,) = context("rotate the signing key", project=SHOP)["items"]
    reject(item["id"])
    assert ask("rotate the signing key") == ""


def test_an_agent_cannot_confirm_and_a_wrong_id_is_named():
    proven("pytest", sessions=1)
    sync()
    refusal = cms("instincts", "confirm", only()["id"], code=1, CLAUDECODE="1").stderr
    assert "Only a person" in refusal and only()["status"] == "candidate"
    assert "'nonesuch'" in cms("instincts", "reject", "nonesuch", code=1).stderr
    session = cms_json("history")[0]["session"]
    assert "is no instinct" in cms("instincts", "reject", session, code=1).stderr


def test_decay_weakens_once_and_use_restores():
    proven("pytest")
    works_on(60)
    before = contents()
    assert cms_json("decay", "--dry-run")["instincts"][0]["confidence"] == 0.327
    assert contents() == before
    assert (decay()["decayed"], only()["confidence"]) == (1, 0.327)
    assert decay()["decayed"] == decay(days=90)["decayed"] == 0
    sync(force=True)
    assert only()["confidence"] == 0.327
    Transcript("again", day=70).run("pytest").save()
    sync()
    assert only()["confidence"] == 0.75


def test_a_project_keeps_its_own_clock():
    proven("pytest")
    for day in range(0, 300, 10):
        Transcript(f"blog{day}", "/srv/blog", day=day).prompt("hello").save()
    sync()
    assert decay(days=1)["decayed"] == 0
    Transcript("back", day=300).prompt("hello").save()
    sync()
    assert (decay()["decayed"], prune()["pruned"]) == (1, 0)
    assert "pytest" in hook("SessionStart")


def test_prune_removes_the_weak_until_new_evidence():
    proven("pytest")
    for session in sessions():
        session.prompt("never push to main")
    works_on(150)
    assert prune()["pruned"] == 0
    decay()
    assert "Would remove 1 instinct" in cms("prune", "--dry-run").stdout
    assert len(instincts()) == 2
    assert prune()["pruned"] == 1
    sync(force=True)
    assert only()["kind"] == "rule"
    Transcript("again", day=200).run("pytest").save()
    sync()
    assert len(instincts()) == 2


def test_prune_spares_what_was_applied():
    proven("pytest")
    sync()
    hook("SessionStart", session_id="live")
    Transcript("live").live().run("pytest", exit=1).save()
    works_on(150)
    decay(days=10)
    assert (only()["confidence"] < 0.15, prune()["pruned"]) == (True, 0)


def test_upkeep_runs_by_itself_once_a_day(monkeypatch):
    proven("pytest")
    works_on(30)
    sync()
    assert only()["confidence"] == 0.667
    tomorrow = clock.now() + clock.DAY
    monkeypatch.setattr(clock, "now", lambda: tomorrow)
    sync()
    assert only()["confidence"] == 0.467


@pytest.mark.parametrize("days", ["0", "-1", "soon"])
def test_decay_refuses_days_that_are_none(days):
    assert "--days" in cms("decay", "--days", days, code=2).stderr


def test_a_rejection_survives_a_regrouping_of_projects_and_a_restore():
    proven("make deploy", cwd="/srv/shop/api")
    sync()
    care.take_snapshot()
    first = reject(only()["id"])["id"]
    care.restore_snapshot()
    assert only()["status"] == "retired"
    Transcript("above", day=5).prompt("hello").save()
    sync()
    assert (only()["id"] != first, only()["status"]) == (True, "retired")


def test_a_confirmation_covers_only_the_words_that_were_seen():
    def mended_by(remedy, day):
        for session in sessions(3, day=day):
            session.run("make", "error: schema not in sync", exit=2).run(remedy).run("make")
        sync()

    mended_by("prisma db push", 0)
    confirm(instincts("prerequisite", limit=1)[0]["id"])
    mended_by("prisma db push --force-reset", 5)
    assert "--force-reset" in instincts(status="quarantined")[0]["text"]
    assert "--force-reset" not in hook("SessionStart")


def test_what_was_confirmed_outlives_its_miners_interest_and_an_agents_wish():
    for session in sessions():
        session.run("./sign", "error: the key server is not reachable", exit=1)
    sync()
    id = confirm(only()["id"])["id"]
    Transcript("later", day=5).run("./sign").save()
    sync()
    assert "only a person" in cms("instincts", "reject", id, code=1, CLAUDECODE="1").stderr
    assert "`./sign` keeps failing" in hook("SessionStart")
    assert reject(id)["status"] == "retired"
    assert hook("SessionStart", session_id="next") == ""
