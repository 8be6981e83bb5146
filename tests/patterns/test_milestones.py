import pytest

from cms.patterns.milestones.events import MINER
from cms.patterns.miner import Belief
from cms.patterns.session import Run, Session
from cms.sync.events import judged

ROOT = "/home/ann/shop"
PUSHED = "To example.com:ann/shop.git\n * [new tag]         v1.4.0 -> v1.4.0"
MERGED = "Merged pull request #12"
RELEASED = "Released v1.4.0"


def run(command: str, output: str = "", status: str = "ok", branch: str = "main") -> Run:
    outcome, steps = judged(command, status, output)
    return Run("", 0, "", command, "", status, outcome, steps, output, ROOT, ROOT, branch)


def beliefs(*runs: Run) -> list[Belief]:
    for at, each in enumerate(runs):
        each.id, each.at = f"call{at}", at
    seen = list(MINER.observe(Session(1, 1, False, runs=list(runs))))
    return [
        belief
        for family in sorted({sighting.family for sighting in seen})
        for belief in MINER.conclude([each for each in seen if each.family == family])
    ]


def texts(*runs: Run) -> list[str]:
    return [belief.text for belief in beliefs(*runs)]


@pytest.mark.parametrize(
    ("call", "text"),
    [
        (run("gh pr merge 12 --squash"), MERGED),
        (run("gh pr merge -R ann/shop https://example.com/ann/shop/pull/12"), MERGED),
        (run("gh pr merge 12 --squash 2>&1 | tail -3"), MERGED),
        (run("gh pr merge 12; gh pr view 12 --json state", '{"state":"MERGED"}'), MERGED),
        (run("gh pr merge 12 -d", "failed to delete local branch x: in use", "error"), MERGED),
        (run("gh pr merge 12 --subject 'Add login'"), f"{MERGED}: Add login"),
        (run("gh pr merge --squash", branch="login"), "Merged a pull request (login)"),
        (run("glab mr merge 12 --yes"), "Merged merge request !12"),
        (run("git merge --no-ff -m done feat/login"), "Merged feat/login into main"),
        (run("git switch main && git merge login", branch="login"), "Merged login into main"),
        (run("git merge login | tail", "Updating a..b\nFast-forward"), "Merged login into main"),
        (run("git merge --squash login && git commit -m x"), "Merged login into main"),
        (run("git tag -a -m 'The release' v1.4.0"), RELEASED),
        (run("git tag -s v1.4.0 && git status"), RELEASED),
        (run("git push --tags 2>&1 | tail", PUSHED), RELEASED),
        (run("gh release create v1.4.0 --title 'v1.4.0: Login'"), f"{RELEASED}: Login"),
        (run('gh release create "$V" | cat', "https://example.com/releases/tag/v1.4.0"), RELEASED),
        (run("npm publish | tail -1", "+ @ann/shop@1.4.0-rc.1"), "Released @ann/shop 1.4.0-rc.1"),
        (run("make release", "+ shop@1.4.0"), "Released shop 1.4.0"),
        (run("cargo publish", "   Published a-b v1.4.0 at registry `x`"), "Released a-b 1.4.0"),
        (run("uv publish", "Uploading shop-1.4.0-py3-none-any.whl (9KiB)"), "Released shop 1.4.0"),
        (run("twine upload dist/*", "Uploading shop-1.4.0.tar.gz"), "Released shop 1.4.0"),
        (run("gem push a.gem", "Successfully registered gem: a (1.4.0)"), "Released a 1.4.0"),
        (run("uv publish"), "Published a release with `uv publish`"),
    ],
)
def test_what_succeeded(call: Run, text: str) -> None:
    assert texts(call) == [text]


@pytest.mark.parametrize(
    "call",
    [
        run("gh pr merge 12", "no", "error"),
        run("gh pr merge 12", status="denied"),
        run("gh pr merge 12", "GraphQL: Merge commits are not allowed"),
        run("gh pr merge 12", "! Pull request #12 was already merged"),
        run("gh pr merge 12 --auto"),
        run("gh pr merge 12 || true"),
        run("gh pr merge 12 2>&1 | tail -1", "some complaint"),
        run("gh pr merge 12 2>/dev/null | tail -1"),
        run("gh pr merge 12; echo done", "done"),
        run('gh pr merge "$NUMBER"'),
        run("cd ../other && gh pr merge 12"),
        run("echo 'gh pr merge 12'"),
        run("git merge main", branch="login"),
        run("git merge other", branch="login"),
        run("git checkout login && git merge other"),
        run("git merge origin/main"),
        run("git merge --abort"),
        run("git merge --squash login"),
        run("git merge login", "Already up to date."),
        run("git merge login | tail", "CONFLICT (content): Merge conflict in a.py"),
        run("git pull; git merge login | tail -0", "Fast-forward"),
        run("git tag -l v1.4.0"),
        run("git tag --contains v1.4.0"),
        run("git tag before-rebase"),
        run("git tag v1.4.0; echo done", "fatal: tag 'v1.4.0' already exists\ndone"),
        run("git -C /tmp/trial tag v1.4.0"),
        run("git push --dry-run --tags", PUSHED),
        run("git fetch && git push", PUSHED.replace("To ", "From ")),
        run("gh release create v1.4.0 --draft"),
        run("npm publish --dry-run", "+ shop@1.4.0"),
        run("npm run release", "npm notice Publishing (dry-run)\n+ shop@1.4.0"),
        run("npm publish | tail", "npm error code E403"),
        run("cargo build --release"),
        run("uv publish | tail", "Uploading shop-1.4.0.tar.gz\nerror: Failed to publish"),
        run("twine upload -r testpypi dist/*", "Uploading shop-1.4.0.tar.gz"),
    ],
    ids=lambda call: call.command,
)
def test_what_did_not(call: Run) -> None:
    assert texts(call) == []


@pytest.mark.parametrize("merge", ["gh pr merge 12", "gh pr merge"])
def test_branch_and_title_come_from_where_it_was_opened(merge: str) -> None:
    assert texts(
        run("gh pr create --title 'Add login'", "https://example.com/pull/12", branch="feat/login"),
        run("gh pr create --title Other --head other", "https://example.com/pull/13"),
        run(merge, branch="feat/login"),
    ) == [f"{MERGED} (feat/login): Add login"]


def test_the_steps_of_one_release_are_one_event() -> None:
    (belief,) = beliefs(
        run("git tag v1.4.0"),
        run("git push --tags", PUSHED),
        run("npm publish", "+ shop@1.4.0"),
        run("gh release create v1.4.0 -t Login"),
    )
    assert (belief.text, belief.domain) == (f"{RELEASED}: Login", "deployment")


def test_a_deleted_tag_is_no_release() -> None:
    assert texts(run("git tag v1.4.0"), run("git tag -d v1.4.0")) == []
    assert texts(run("git tag -d v1.4.0"), run("git tag v1.4.0")) == [RELEASED]


def test_the_newest_of_each_family_supersedes_the_rest() -> None:
    old, new, release = beliefs(run("gh pr merge 13"), run("git tag v1.0"), run("gh pr merge 12"))
    assert (old.superseded_by, old.offer) == (new, None)
    assert (new.text, new.domain) == (MERGED, "git")
    for newest in (new, release):
        assert newest.superseded_by is None
        assert newest.offer and newest.offer.triggers == ["at:start"]


def test_a_branch_merged_twice_is_two_events() -> None:
    first, second = beliefs(run("git merge login"), run("git merge login"))
    assert first.subject != second.subject
