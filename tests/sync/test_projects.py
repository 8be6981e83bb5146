"""A project is a repository, with its clones, worktrees, subfolders and moves."""

import shutil

import pytest

from cms.service.listing import history
from cms.service.syncing import sync
from tests.support import Transcript, ask, column, git, proven, repository


def work_in(*folders, branch="main"):
    for folder in folders:
        Transcript(f"s-{folder}".replace("/", "_"), folder, branch).run(f"echo {folder}").save()
    sync()


def projects():
    return sorted(column("SELECT path FROM projects"))


def test_two_repositories_of_one_name_share_nothing(home):
    client, hobby = repository(home / "client/api"), repository(home / "hobby/api")
    proven("make deploy-client", cwd=client)
    work_in(hobby)
    assert "make deploy-client" in ask("deploy the client", cwd=client)
    assert ask("deploy the client", cwd=hobby, session_id="other") == ""


def test_the_records_decide_the_project_and_not_the_transcript_folder():
    work_in("/srv/shop-web", "/srv/shop/web")
    assert projects() == ["/srv/shop-web", "/srv/shop/web"]
    assert [run["command"] for run in history(project="/srv/shop-web")] == ["echo /srv/shop-web"]


def test_subfolders_and_a_worktree_that_is_later_removed(home):
    shop = repository(home / "shop")
    git(shop, "worktree", "add", home / "shop-fix")
    (shop / "src").mkdir()
    work_in(shop / "src", home / "shop-fix")
    git(shop, "worktree", "remove", home / "shop-fix")
    work_in(home / "shop-fix/docs")
    sync(force=True)
    assert projects() == [str(shop)]
    assert len(history(project=str(shop))) == 3


def test_a_worktree_removed_before_the_first_sync_is_known_by_its_branch(home):
    shop = repository(home / "shop")
    git(shop, "branch", "fix")
    work_in(shop)
    work_in(home / "shop-fix", branch="fix")
    work_in(home / "shop-other", branch="unrelated")
    assert projects() == [str(shop), str(home / "shop-other")]


def test_a_worktree_is_known_by_the_command_that_added_it():
    Transcript().run("git worktree add -b fix ../hotfix").save()
    work_in("/srv/hotfix", branch="fix")
    assert projects() == ["/srv/shop"]


@pytest.mark.parametrize(
    "other",
    [
        "/srv/shop/src",
        "/srv/shop/.worktrees/a",
        "/srv/shop/.claude/worktrees/a/src",
        "/srv/shop-worktrees/a",
    ],
)
def test_folders_that_are_not_on_this_machine_join_in_any_order(other):
    work_in(other)
    work_in("/srv/shop")
    assert projects() == ["/srv/shop"]


def test_a_folder_that_is_no_repository_does_not_swallow_those_in_it(home):
    work_in("/srv", branch="HEAD")
    work_in("/home/dev", "/srv/shop", "/home/dev/blog")
    git(home, "init")
    (home / "notes").mkdir()
    work_in(home, home / "notes", branch="")
    assert len(projects()) == 6


def test_a_session_that_wanders_stays_in_its_project_unless_it_enters_another(home):
    shop, blog = repository(home / "shop"), repository(home / "blog")
    session = Transcript("s1", shop).run("echo 1")
    session.fields["cwd"] = "/nowhere/scratch"
    session.run("echo 2").fields["cwd"] = str(blog)
    session.run("echo 3").save()
    sync()
    assert [run["project"] for run in history()] == [str(blog), str(shop), str(shop)]


def test_clones_are_one_project_however_the_remote_is_spelt(home):
    first = repository(home / "a", "git@example.com:Team/shop.git")
    second = repository(home / "b", "https://ci:hunter2@example.com/team/shop/")
    git(home, "clone", first, home / "c")
    work_in(first, second, home / "c")
    assert len(projects()) == 1
    assert "hunter2" not in "".join(column("SELECT value FROM project_aliases"))


def test_a_shared_template_does_not_join_two_projects(home):
    first = repository(home / "a")
    shutil.copytree(first, home / "b")
    work_in(first, home / "b")
    assert len(projects()) == 2


def test_history_follows_a_moved_repository(home):
    shop = repository(home / "shop")
    proven("make test", cwd=shop)
    sync()
    store = shop.rename(home / "store")
    assert "make test" in ask("run make test", cwd=store)
    work_in(store)
    assert projects() == [str(store)]
    assert len(history(project=str(store))) == 3


def test_a_new_remote_or_a_second_git_init_changes_nothing(home):
    shop = repository(home / "shop", "git@example.com:team/old.git")
    work_in(shop)
    shutil.rmtree(shop)
    repository(shop, "git@example.com:team/new.git")
    work_in(shop / "src")
    assert projects() == [str(shop)]


def test_a_symlink_leads_to_the_same_project(home):
    shop = repository(home / "shop")
    (home / "link").symlink_to(shop)
    work_in(shop, home / "link")
    assert projects() == [str(shop)]


def test_windows_spellings_are_one_project():
    for number, cwd in enumerate(["D:\\Code\\shop", "d:/code/shop", "/mnt/d/Code/shop/"]):
        Transcript(f"s{number}", cwd).run("make").save()
    sync()
    assert len(projects()) == 1
    assert len(history(project="d:\\CODE\\shop")) == 3


def test_two_projects_that_began_as_clones_of_one_starter_stay_apart(home):
    acme = repository(home / "acme", "git@example.com:kits/starter.git")
    work_in(acme)
    git(acme, "remote", "set-url", "origin", "git@example.com:acme/site.git")
    work_in(repository(home / "hobby", "git@example.com:kits/starter.git"))
    assert len(projects()) == 2


def test_clones_give_a_project_the_same_id_in_any_store(home, monkeypatch):
    ids = []
    for name in ("a", "b"):
        monkeypatch.setenv("CMS_HOME", str(home / f"store-{name}"))
        monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / f"client-{name}"))
        work_in(repository(home / name, "git@example.com:team/shop.git"))
        ids += column("SELECT id FROM projects")
    assert ids[0] == ids[1]
