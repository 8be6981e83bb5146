"""`cms project`: the objective and summary, relinking and merging."""

import shutil

import pytest

from cms.errors import CmsError
from cms.service import projects, steering
from cms.service.code.files import file
from cms.service.listing import instincts
from cms.service.memory.remembering import remember
from cms.service.relinking import merge, relink
from cms.service.syncing import sync
from tests.support import (
    SHOP,
    Transcript,
    ask,
    cms,
    cms_json,
    column,
    commit,
    contents,
    git,
    hook,
    proven,
    repository,
    rows,
    texts,
)


def folders():
    return sorted(each["path"] for each in projects.list_projects())


def test_an_objective_is_set_replaced_briefed_and_cleared(tmp_path):
    shop = repository(tmp_path / "shop", "git@example.com:acme/shop.git")
    assert cms_json("project", cwd=shop)["id"] is None
    cms("project", "--objective", "Ship coupons", "--summary", "A web shop", cwd=shop)
    cms("project", "-p", shop, "set", "--objective", "Ship vouchers")
    shown = cms_json("project", cwd=shop)
    assert (shown["objective"], shown["summary"]) == ("Ship vouchers", "A web shop")
    assert (shown["remote"], shown["memories"]) == ("example.com/acme/shop", 2)
    assert "Ship vouchers" in cms("project", cwd=shop).stdout
    briefing = hook("SessionStart", cwd=shop)
    assert "Ship vouchers" in briefing and "coupons" not in briefing
    assert projects.set_purpose(objective=" ", project=str(shop))["objective"] is None
    assert str(shop) in cms("project", "list").stdout
    assert "is no project" in cms("project", code=1).stderr
    cms("project", "set", cwd=shop, code=2)


def test_an_agent_only_proposes_in_place_of_a_persons_objective(tmp_path, monkeypatch):
    shop = str(repository(tmp_path / "shop"))
    for _ in range(2):
        projects.set_purpose(objective="Ship coupons", project=shop)
    monkeypatch.setenv("CLAUDECODE", "1")
    for _ in range(2):
        found = projects.set_purpose(objective="Rewrite it all", summary="A shop", project=shop)
    assert [each["status"] for each in found["changes"]] == ["candidate", "active"]
    assert (found["objective"], column("SELECT count(*) FROM memories")) == ("Ship coupons", [3])
    for deed in (
        lambda: projects.set_purpose(objective="", project=shop),
        lambda: merge(shop, shop),
        lambda: relink(shop, shop),
    ):
        with pytest.raises(CmsError, match=r"(?i)only a person"):
            deed()


@pytest.mark.parametrize("is_repository", [True, False])
@pytest.mark.parametrize("has_history", [True, False])
def test_a_relinked_project_stays_one(tmp_path, is_repository, has_history):
    new = repository(tmp_path / "store") if is_repository else tmp_path / "store"
    (new / "src").mkdir(parents=True)
    proven("pytest -q", "Run the tests")
    if has_history:
        Transcript("there", new, branch="main" * is_repository).prompt("rename the vouchers").save()
    sync()
    remember("Invoices are numbered without gaps", project=SHOP)
    id, before = projects.show(SHOP)["id"], contents()
    assert relink("shop", str(new), dry_run=True)["carried"]["sessions"] == 2
    assert contents() == before
    relink("shop", str(new))
    briefing = hook("SessionStart", cwd=new / "src")
    assert "pytest -q" in briefing and "without gaps" in briefing
    assert texts("pytest", project=str(new)) and texts("invoices", project=str(new))
    assert bool(texts("vouchers", project=SHOP)) == has_history
    for number, cwd in enumerate((SHOP, f"{SHOP}/api", new, new / "src")):
        branch = "main" * (is_repository or number < 2)
        Transcript(f"later{number}", cwd, branch, day=9).prompt("go on with the cart").save()
    for force in (False, True):
        sync(force=force)
        (only,) = projects.list_projects()
        assert (only["id"], only["path"], only["sessions"]) == (id, str(new), 6 + has_history)
    assert not relink(SHOP, str(new))["changed"]


@pytest.mark.parametrize("branch", ["main", ""])
def test_a_merge_carries_verdicts_offers_and_one_objective(branch):
    old = "/srv/old"
    for day in range(2):
        session = Transcript(f"old{day}", old, branch, day)
        session.run("./deploy.sh staging", description="Deploy to staging").run("pytest -q").save()
    proven("pytest -q")
    sync()
    found = {each["text"].split("`")[1]: each["id"] for each in instincts(project=old)}
    steering.reject(found["pytest -q"])
    assert "deploy.sh" in ask("deploy to staging", cwd=old)
    for place in (SHOP, old):
        projects.set_purpose(objective=f"Finish {place}", project=place)
        remember("Prices are in cents", project=place)
    projects.set_purpose(summary="It sells shoes", project=old)
    assert cms_json("project", "merge", "old", SHOP)["snapshot"]
    assert rows("SELECT project, key FROM offers") == rows(
        "SELECT project, id FROM instincts WHERE text LIKE '%deploy.sh%'"
    )
    at_once = contents()
    sync(force=True)
    assert contents() == at_once
    Transcript("later", old, branch, day=9).prompt("go on with the cart").save()
    sync()
    (only,) = projects.list_projects()
    assert (only["path"], only["sessions"], only["memories"]) == (SHOP, 5, 3)
    assert (only["objective"], only["summary"]) == (f"Finish {SHOP}", "It sells shoes")
    for cwd in (old, SHOP):
        briefing = hook("SessionStart", cwd=cwd, session_id=cwd)
        assert "deploy.sh" in briefing and "pytest" not in briefing
        assert briefing.count("cents") == 1


def test_merged_repositories_share_lifelines_commits_and_clones(tmp_path):
    fork, shop = (repository(tmp_path / name, f"git@x.org:a/{name}") for name in ("fork", "shop"))
    for root in (fork, shop):
        commit(root, "Add the cart", {"cart.py": "a = 1\n" * 20})
        Transcript(root.name, root).edit(f"{root}/cart.py").save()
    sync()
    git(fork, "mv", "cart.py", "basket.py")
    commit(fork, "Rename the cart")
    sync()
    commits = column("SELECT DISTINCT hash FROM commits ORDER BY 1")
    merge(str(fork), str(shop))
    assert commits and column("SELECT hash FROM commits ORDER BY 1") == commits
    assert file("basket.py", project=str(fork))["former_paths"] == ["cart.py"]
    shutil.rmtree(fork)
    for name in ("fork", "shop"):
        clone = repository(tmp_path / f"{name}2", f"https://x.org/a/{name}.git")
        assert projects.show(str(clone))["path"] == str(shop)
        Transcript(clone.name, clone).prompt("go on with the cart").save()
    sync(force=True)
    assert folders() == [str(shop)]


def test_merges_chain():
    for name in "abc":
        proven("make", cwd=f"/srv/{name}")
    sync()
    merge("a", "b")
    merge("b", "c")
    proven("make", cwd="/srv/a")
    sync(force=True)
    assert folders() == ["/srv/c"]


def test_what_names_no_whole_project_is_refused(tmp_path, home):
    shop = repository(tmp_path / "store")
    (shop / "src").mkdir()
    proven("make")
    sync()
    for arguments, fault in (
        (("nothing", str(shop)), "no project that cms knows"),
        (("", str(shop)), "no project that cms knows"),
        ((f"{SHOP}/src", str(shop)), "inside the project"),
        ((SHOP, str(shop / "src")), "inside the project"),
        ((SHOP, str(tmp_path / "typo")), "no folder on this machine"),
        ((SHOP, str(home)), "is no project"),
    ):
        with pytest.raises(CmsError, match=fault):
            relink(*arguments)
    assert not merge(SHOP, SHOP)["changed"]
    assert merge(SHOP, str(shop), dry_run=True)["changed"]
    assert folders() == [SHOP]


def test_a_project_whose_past_was_forgotten_takes_in_no_other():
    proven("make")
    proven("make", cwd="/srv/blog")
    sync()
    cms("forget", "--project", SHOP, "--yes")
    Transcript("later").live().prompt("start the shop afresh").save()
    sync()
    with pytest.raises(CmsError, match="was forgotten"):
        merge("blog", "shop")
    merge("shop", "blog")
    sync(force=True)
    assert [each["sessions"] for each in projects.list_projects()] == [3]
