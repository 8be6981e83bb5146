import json
from collections import defaultdict
from itertools import count
from typing import Any

import pytest

from cms.beliefs import lifecycle
from cms.patterns.commits import Commit
from cms.patterns.miner import Belief, Miner
from cms.patterns.session import Run, Said, Session, Touch
from cms.patterns.speech import decisions, facts, rules, statements
from cms.patterns.speech.corrections import corrected_runs
from cms.store.packing import packed
from cms.text import triggers

MINERS = (rules.MINER, decisions.MINER, facts.MINER, statements.MINER)
_clock = count(1)


def session(*events: str, project: int = 1, scripted: bool = False) -> Session:
    """An event is a prompt, or `kind> text`; the kinds run, denied and edit are calls."""
    made = Session(next(_clock), project, scripted)
    for event in events:
        at = next(_clock)
        kind, arrow, text = event.partition("> ")
        if not arrow or not kind.isalpha():
            kind, text = "prompt", event
        if kind in ("run", "denied"):
            state, outcome = ("ok", "passed") if kind == "run" else ("denied", "not_run")
            command, _, output = text.partition(" => ")
            made.runs.append(
                Run(command, at, "", command, "", state, outcome, outcome, output, "/p", "/p", "")
            )
        elif kind == "edit":
            made.edits.append(Touch(f"e{at}", at, "", text, ""))
        else:
            made.said.append(Said(f"s{at}", at, "", kind, packed(text)))
    return made


def mine(miner: Miner[Any], *sessions: Session | str) -> list[Belief]:
    families = defaultdict(list)
    for each in [session(each) if isinstance(each, str) else each for each in sessions]:
        for seen in miner.observe(each):
            stored = miner.facts(*json.loads(json.dumps(seen.facts)))
            family = (0 if miner.across_projects else each.project, seen.family)
            families[family].append(
                seen._replace(facts=stored, session=each.n, project=each.project)
            )
    return [belief for family in families.values() for belief in miner.conclude(family)]


def status(belief: Belief) -> str:
    if belief.superseded_by:
        return "superseded"
    signals = defaultdict(list)
    for seen in belief.evidence:
        signals[seen.session].append(seen.signal)
    return lifecycle.status(belief.kind, [lifecycle.vote(each) for each in signals.values()])


def statuses(miner: Miner[Any], *sessions: Session | str) -> list[str]:
    return [status(belief) for belief in mine(miner, *sessions)]


def answer(question: str, chosen: str) -> str:
    return f"answer> {question}\n→ {chosen}"


# Rules


@pytest.mark.parametrize(
    ("prompt", "words", "domain"),
    [
        ("no, use pnpm", "use pnpm", "best_practice"),
        ("Never push to main.", "Never push to main", "git"),
        ("always run the formatter before committing", None, "code_style"),
        ("I prefer tabs", None, "code_style"),
        ("we use uv here, not pip", None, "best_practice"),
        ("dont add comments to the code", "don't add comments to the code", "code_style"),
        ("Don’t mock the database in tests", "Don't mock the database in tests", "testing"),
        ("From now on, write the changelog in French", None, "reminder"),
        ("stop using docker", None, "best_practice"),
        ("you don't have access to docker here", None, "prerequisite"),
        (
            "Fix the cart. Also, never deploy on Fridays! Thanks",
            "never deploy on Fridays",
            "deployment",
        ),
        ("fix the cart and please always sign your commits", "always sign your commits", "git"),
        ("Rules:\n- **never** edit generated files", "never edit generated files", "reminder"),
        ("when you change the schema, always bump its version", None, "architecture"),
        ("lock files should never be committed", None, "git"),
        ("no emojis in commit messages", None, "git"),
        ("In this project we always use tabs", None, "code_style"),
        ("That's wrong, use uv run pytest", "use uv run pytest", "testing"),
        ("Always check that the tests pass", None, "testing"),
        ("don't use `any` in TypeScript", None, "reminder"),
        ("pnpm, not npm", None, "best_practice"),
        ("Don't use npm. Use pnpm.", "Don't use npm. Use pnpm", "best_practice"),
        ("use pnpm instead of npm and rerun the build", "use pnpm instead of npm", "best_practice"),
        ("make sure to run the tests before pushing", "run the tests before pushing", "testing"),
        ("do not rebase shared branches", None, "git"),
        ("/review always squash fixups", "always squash fixups", "git"),
        (answer("Anything else?", "never force push"), "never force push", "git"),
    ],
)
def test_a_rule_is_kept_in_the_users_words(prompt: str, words: str | None, domain: str) -> None:
    (belief,) = mine(rules.MINER, prompt)
    assert belief.text == f'The user said: "{words or prompt}"'
    assert belief.domain == domain
    assert belief.offer and triggers.BRIEFING in belief.offer.triggers


@pytest.mark.parametrize(
    "prompt",
    [
        "should we always use pnpm?",
        "the checkbox should always be displayed",
        "always show the total in the footer",
        "don't change anything, just let me know",
        "don't do that",
        "don't commit yet",
        "never mind",
        "add a retry, but never more than three times",
        "I don't know why it fails",
        "don't worry about the styling",
        "it never works on my laptop",
        "always returns zero for empty carts",
        "use the search box to find the order",
        "use this instead",
        "use curl to fetch the page",
        "use docs/plan.md for context",
        "you can use jquery",
        "make sure everything works",
        "I don't like the new header",
        "tests should pass now",
        "I can't remember to be honest",
        "if not, always go back to main",
        'change the banner to "Hello, never share your password"',
        "look at this\n```\nnever push to main\n```",
        "> Always use tabs",
        "the reviewer wrote:\n\nAlways validate input. Never trust headers.",
        "Error: build failed\nAlways run configure first",
        "# Release\n\nAlways tag releases.\n\n## Steps\n\nNever skip the tests.",
        "always log in with [REDACTED]",
        "plan> Never push to main",
        "reply> Never push to main",
        "denial> The user doesn't want to take this action. Do not retry the command.",
        answer("When is a version made?", "Always version on upload"),
    ],
)
def test_what_is_no_rule(prompt: str) -> None:
    assert mine(rules.MINER, prompt) == []


def test_a_script_is_not_the_user() -> None:
    scripted = session("Always use tabs. Let's go with Redis. Redis is at 10.0.0.5", scripted=True)
    assert [belief for miner in MINERS for belief in mine(miner, scripted)] == []


def test_a_correction_names_the_command_that_it_answered() -> None:
    (belief,) = mine(rules.MINER, session("denied> npm install", "denial> use pnpm"))
    assert belief.text == 'The user said "use pnpm", of `npm install`'
    assert belief.offer and (belief.offer.avoid, belief.offer.when_unproven) == ("npm", True)


@pytest.mark.parametrize(
    "stop",
    [
        ("denied> {}", "denial> {}"),
        ("denied> {}", "denial> The user doesn't want to take this action.", "{}"),
        ("run> {}", "interruption> ", "{}"),
    ],
)
@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("git push origin main", "open a PR instead"),
        ("git add -A", "only stage the files you changed"),
        ("pytest", "run it through tox"),
        ("python x.py", "activate the venv first"),
        ("git commit -m wip", "create a branch first"),
        ("terraform apply", "add the -target option"),
        ("git push", "don't push"),
        ("git push origin main", "don't push to main"),
    ],
)
def test_the_reason_for_a_stop_is_kept_with_its_command(
    stop: tuple[str, ...], command: str, reason: str
) -> None:
    events = (stop[0].format(f"cd api && {command}"), *stop[1:-1], stop[-1].format(reason))
    (belief,) = mine(rules.MINER, session(*events))
    assert belief.text == f'The user said "{reason}", of `{command}`'
    assert belief.offer and command in belief.offer.about[0][0] and not belief.offer.when_unproven
    assert statuses(rules.MINER, session(*events), session(*events)) == ["active"]


@pytest.mark.parametrize("kind", ["denial", "prompt"])
@pytest.mark.parametrize(
    "words",
    [
        "wait",
        "continue",
        "try again",
        "not now",
        "hold on a second",
        "skip it",
        "don't run that",
        "why pytest?",
        "pytest is slow",
        "I will run it myself",
        "add a dark theme to the settings page",
        "fix the footer first",
    ],
)
def test_what_is_no_reason(kind: str, words: str) -> None:
    assert mine(rules.MINER, session("denied> pytest", f"{kind}> {words}")) == []


def test_a_reason_needs_a_stopped_command() -> None:
    for events in (("run> pytest",), ("run> pytest", "edit> cart.py", "interruption> ")):
        assert mine(rules.MINER, session(*events, "run it through tox")) == []


def test_one_reason_gathers_its_commands() -> None:
    stops = [session(f"denied> {c}", "denial> activate the venv first") for c in ("mypy", "pytest")]
    (belief,) = mine(rules.MINER, *stops)
    assert belief.offer and {"mypy", "pytest"} <= set(belief.offer.about[0][0].split())


@pytest.mark.parametrize(
    ("prompt", "standing"),
    [
        ("Use UTC for timestamps", False),
        ("Use snake_case for table names", False),
        ("Use early returns", False),
        ("Make sure you add docstrings to public classes", False),
        ("Don't forget to bump the version", False),
        ("I don't like abbreviations in identifiers", False),
        ("Migrations must be written by hand", False),
        ("Tests must be run with make verify", False),
        ("Remember to regenerate the client", True),
        ("Fix the export. Don't touch the fixtures.", False),
        ("Fix the export. No mocks.", False),
        ("Add a retry. Stop logging the payload.", False),
        ("Fix the export. Never touch the fixtures.", True),
        ("Fix the export. Use pnpm, not npm.", True),
    ],
)
def test_a_weak_wording_waits_for_a_second_session(prompt: str, standing: bool) -> None:
    (belief,) = mine(rules.MINER, prompt)
    assert belief.offer and belief.offer.when_unproven == standing
    assert statuses(rules.MINER, prompt, prompt) == ["active"]


def test_an_interruption_makes_a_correction_of_an_unknown_tool() -> None:
    assert mine(rules.MINER, "use zorp") == []
    assert len(mine(rules.MINER, session("interruption> ", "use zorp"))) == 1


@pytest.mark.parametrize(
    ("prompt", "avoid", "standing"),
    [
        ("use pnpm, not npm", "npm", True),
        ("never run `git push --force`", "git push --force", True),
        ("you don't have access to docker here", "docker", True),
        ("use `uv run pytest` instead of `pytest`", "", True),
        ("never use git add -A", "git add -A", True),
        ("Do NOT use --no-verify", "--no-verify", True),
        ("never use docker for unit tests", "", True),
        ("never push to main", "", True),
        ("don't restart the tunnel", "", False),
    ],
)
def test_how_a_rule_is_offered(prompt: str, avoid: str, standing: bool) -> None:
    (belief,) = mine(rules.MINER, prompt)
    assert belief.offer and (belief.offer.avoid, belief.offer.when_unproven) == (avoid, standing)


@pytest.mark.parametrize(
    "prompts",
    [
        ("use pnpm, not npm", "no, use pnpm", "please use pnpm instead of npm"),
        ("never push to main", "don't push directly to main", "stop pushing to the main branch"),
        (
            "always run the formatter before committing",
            "before you commit, always run the formatter",
        ),
        ("I prefer tabs", "always use tabs for indentation"),
        ("never edit the changelog", "never edit the chagnelog"),
    ],
)
def test_wordings_of_one_rule_merge(prompts: tuple[str, ...]) -> None:
    (belief,) = mine(rules.MINER, *prompts)
    assert status(belief) == "active"
    assert belief.subject == mine(rules.MINER, prompts[0])[0].subject


def test_a_merge_lists_the_subjects_that_it_took_in() -> None:
    (belief,) = mine(rules.MINER, "no, use pnpm", "use pnpm, not npm")
    assert belief.merged == [(1, mine(rules.MINER, "use pnpm, not npm")[0].subject)]


@pytest.mark.parametrize(
    "prompts",
    [
        ("never push to main", "never push to staging"),
        ("never push to main", "never force push to main"),
        ("always lint staged files before merging", "always lint staged files after merging"),
        ("never use tabs", "always use tabs in Makefiles"),
        ("always use pnpm for the site", "always use npm for the plugin"),
        ("always run the linter", "always run the tests"),
        ("always use camelCase for methods", "always use snake_case for tables"),
        ("always use docstrings for helpers", "always use annotations for helpers"),
        ("always delete stale branches", "always delete remote branches"),
        ("always lint the branch", "always test the branch"),
        ("never branch from main", "never branch from develop"),
        ("never use port 80", "never use port 443"),
    ],
)
def test_different_rules_stand_side_by_side(prompts: tuple[str, str]) -> None:
    assert statuses(rules.MINER, *prompts) == ["candidate", "candidate"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("use tabs", "never use tabs"),
        ("use pnpm, not npm", "use npm, not pnpm"),
        ("use tabs", "use spaces instead of tabs"),
        ("use pnpm", "use npm"),
        ("always squash commits", "don't squash commits"),
        ("Always use double quotes", "Always use single quotes"),
        ("I prefer relative imports", "I prefer absolute imports"),
        ("Always use kebab-case for file names", "Always use snake_case for file names"),
        ("Use 2 spaces for indentation, always", "Use 4 spaces for indentation, always"),
        ("Always use 2 spaces", "Always use tabs"),
        ("Always wrap lines at 80 columns", "Always wrap lines at 100 columns"),
        ("Always branch from trunk", "Always branch from next"),
        ("Always rebase onto main", "Always rebase onto develop"),
        ("Never use jquery", "You can use jquery from now on"),
        ("Never push to staging", "From now on you may push to staging"),
    ],
)
def test_the_newer_rule_wins(old: str, new: str) -> None:
    first, second = mine(rules.MINER, old, old, new)
    assert first.superseded_by is second and not second.superseded_by
    assert statuses(rules.MINER, old, new, old) == ["active", "superseded"]


def test_a_rule_of_two_projects_holds_everywhere() -> None:
    (belief,) = mine(rules.MINER, session("I prefer tabs"), session("use tabs", project=2))
    assert belief.everywhere
    assert belief.merged == [(1, belief.subject), (2, belief.subject)]


@pytest.mark.parametrize("prompt", ["never edit src/schema.py", "we use uv here, not pip"])
def test_a_rule_about_a_projects_own_things_stays_there(prompt: str) -> None:
    found = mine(rules.MINER, session(prompt), session(prompt, project=2))
    assert [belief.everywhere for belief in found] == [False, False]


@pytest.mark.parametrize("dissenter", [2, 3])
def test_one_project_can_differ_from_the_rest(dissenter: int) -> None:
    habit = [session("use tabs", project=project) for project in (1, 2)]
    common, own = mine(rules.MINER, *habit, session("never use tabs", project=dissenter))
    assert common.everywhere and not common.superseded_by
    assert not own.everywhere and not own.superseded_by
    assert own.text.startswith("For this project")


def test_an_older_habit_stays_where_it_was_not_revoked() -> None:
    said = [("use tabs", 1), ("use tabs", 2), ("use spaces", 2), ("use spaces", 3)]
    kept, revoked, common = mine(rules.MINER, *(session(text, project=n) for text, n in said))
    assert common.everywhere and revoked.superseded_by is common
    assert not kept.everywhere and not kept.superseded_by


@pytest.mark.parametrize(
    ("events", "corrected"),
    [
        (("run> npm test", "no, use pnpm"), {"npm test"}),
        (("run> npm test", "run> ls", "never use npm"), {"npm test"}),
        (("denied> git push origin main", "denial> never push to main"), {"git push origin main"}),
        (("denied> make deploy", "denial> don't run that"), {"make deploy"}),
        (("denied> python app.py", "denial> use uv"), {"python app.py"}),
        (("denied> make deploy", "denial> don't run that yet"), set()),
        (("denied> npm test", "denial> fix the import first"), set()),
        (("run> npm test", "thanks", "use pnpm, not npm"), set()),
        (("run> pnpm test", "use pnpm, not npm"), set()),
        (("run> pytest", "no, use pnpm"), set()),
        (("run> git commit -m 'push to main'", "never push to main"), set()),
    ],
)
def test_corrected_runs(events: tuple[str, ...], corrected: set[str]) -> None:
    assert corrected_runs(session(*events)) == corrected


# Decisions


@pytest.mark.parametrize(
    ("event", "text"),
    [
        ("ok, let's go with SQLite.", 'The user decided: "let\'s go with SQLite"'),
        ("We'll use Zod for validation", 'The user decided: "We\'ll use Zod for validation"'),
        ("we decided to keep one schema", 'The user decided: "we decided to keep one schema"'),
        (
            answer("How should carts expire?", "After a week (Recommended)"),
            'Asked "How should carts expire?", the user chose: After a week',
        ),
    ],
)
def test_a_decision_is_kept(event: str, text: str) -> None:
    assert [belief.text for belief in mine(decisions.MINER, event)] == [text]


@pytest.mark.parametrize(
    "event",
    [
        "let's go with option 2",
        "let's go with B",
        "let's go with that",
        "if it is slow, we'll use Redis",
        "let's use a stub for now",
        answer("More on carts, or move to the next area?", "Next area"),
        answer("Ready to continue?", "Yes"),
        answer("How would you like to proceed?", "Commit them"),
        answer("How should carts expire?", "You decide"),
        answer("What should the bucket be named?", "shop-17"),
        answer("Which approach?", "The fast path"),
        answer("What verbosity level?", "Brief"),
        answer("How should carts expire?", "what are the trade-offs?"),
    ],
)
def test_what_is_no_decision(event: str) -> None:
    assert mine(decisions.MINER, event) == []


@pytest.mark.parametrize(
    ("question", "prompt", "chosen"),
    [
        ("Kafka or NATS for the queue?", "NATS", "NATS"),
        ("Kafka or NATS for the queue?", "ok, let's go with Kafka.", "Kafka"),
        ("Should I use Kafka or NATS for the queue?", "kafka please", "kafka please"),
        ("Which queue do you want: Kafka, NATS, or SQS?", "Kafka", "Kafka"),
        ("Should carts live in Redis hashes or Redis lists?", "Redis lists", "Redis lists"),
        ("Kafka or NATS for the queue?", "the queue", ""),
        ("Kafka or NATS for the queue?", "not Kafka", ""),
        ("Kafka or NATS for the queue?", "Kafka?", ""),
        ("Kafka or NATS for the queue?", "Kafka for now", ""),
        ("Kafka or NATS for the queue?", "remove the Kafka docs", ""),
        ("Kafka or NATS for the queue? I went on with the rest.", "Kafka", ""),
        ("Should I commit or wait?", "commit", ""),
    ],
)
def test_a_question_in_prose(question: str, prompt: str, chosen: str) -> None:
    found = mine(decisions.MINER, session(f"reply> Both would do. {question}", prompt))
    assert [each.text.partition("chose: ")[2] for each in found] == [chosen] * bool(chosen)


def test_a_later_pick_supersedes() -> None:
    first = session("reply> Kafka or NATS for the queue?", "Kafka")
    second = session("reply> For the queue, SQS or Kafka?", "SQS")
    assert statuses(decisions.MINER, first, second) == ["superseded", "candidate"]


def test_a_later_decision_supersedes() -> None:
    asked = [answer("Which queue should we use?", chosen) for chosen in ("Kafka", "NATS")]
    assert statuses(decisions.MINER, *asked) == ["superseded", "candidate"]
    told = [f"we'll use {chosen} for validation" for chosen in ("Zod", "Valibot", "Zod")]
    assert statuses(decisions.MINER, *told) == ["active", "superseded"]


def test_one_answer_to_like_questions_merges() -> None:
    first = answer("Require signed commits?", "Yes (Recommended)")
    second = answer("Require signed commits on main?", "Yes - require signatures")
    assert statuses(decisions.MINER, first, second) == ["active"]


def test_of_a_repeated_form_only_constraints_are_kept() -> None:
    form = (
        answer("Which banner colour?", "Teal"),
        answer("Telemetry level?", "Minimal"),
        answer("Which merge types are allowed?", "Squash"),
    )
    (belief,) = mine(decisions.MINER, session(*form), session(*form))
    assert "Squash" in belief.text and status(belief) == "active"


# Facts


def test_a_fact_gathers_its_wordings() -> None:
    (belief,) = mine(
        facts.MINER,
        "start the app - redis and postgres are running on 10.1.2.3.",
        "try again on 10.1.2.3",
        "minio is on the lab host 10.1.2.3",
    )
    assert belief.text == "The user said that redis, postgres and minio are at 10.1.2.3"
    assert len(belief.evidence) == 3
    assert belief.offer and belief.offer.about[0][0] == "redis postgres minio"


@pytest.mark.parametrize(
    "prompt",
    [
        "the database host is 10.1.2.3",
        "The API runs on port 8080",
        "the API port is 8080",
        "staging is at https://staging.example.com",
        "the design system lives in ../design",
        "the worker runs in Kubernetes",
        "our database is at db.internal:5432",
    ],
)
def test_a_fact_is_kept(prompt: str) -> None:
    assert [belief.text for belief in mine(facts.MINER, prompt)] == [f'The user said: "{prompt}"']


@pytest.mark.parametrize(
    "prompt",
    [
        "is redis on 10.1.2.3?",
        "redis is not on 10.1.2.3",
        "ping 10.1.2.3",
        "the bug is in /srv/shop/cart.py",
        "the dump is in /tmp/dump.sql",
        "the database is at postgres://shop:[REDACTED]@db.internal",
        "it is on port 3000",
        "[info] Shop is running on http://localhost:4000",
    ],
)
def test_what_is_no_fact(prompt: str) -> None:
    assert mine(facts.MINER, prompt) == []


def test_an_address_may_come_before_its_role() -> None:
    (belief,) = mine(facts.MINER, "use 10.1.2.3 for the database")
    assert "the database is at 10.1.2.3" in belief.text


def test_a_new_value_supersedes_the_old() -> None:
    old, new = mine(facts.MINER, "the db host is 10.1.2.3", "the database moved to 10.1.2.4")
    assert old.superseded_by is new and not new.superseded_by


def test_what_did_not_move_keeps_its_address() -> None:
    old, _ = mine(facts.MINER, "redis and postgres are on 10.1.2.3", "redis is now on 10.1.2.4")
    assert (old.text, old.superseded_by) == ("The user said that postgres is at 10.1.2.3", None)


# Statements

CAUSE = "The root cause is that `load_cart` caches prices across currencies."


@pytest.mark.parametrize(
    ("event", "domain"),
    [
        (f"reply> I looked at it. {CAUSE} Fixing it.", "known_issue"),
        ("thinking> We should always close the cursor before forking.", "prerequisite"),
        ("reply> - **Never** mock the clock in billing tests", "testing"),
        ("reply> I decided to keep sessions in Redis.", "architecture"),
        ("reply> **Warning:** the importer drops rows without a currency.", "known_issue"),
    ],
)
def test_a_statement_starts_in_quarantine(event: str, domain: str) -> None:
    (belief,) = mine(statements.MINER, event, event)
    assert (belief.domain, status(belief)) == (domain, "quarantined")


@pytest.mark.parametrize(
    "events",
    [
        ("reply> Let me find the root cause of the crash.",),
        ("reply> The root cause is probably that prices are cached across currencies.",),
        ("reply> Always returns the cached price",),
        ("reply> ```\nNever mock the clock in billing tests\n```",),
        ("reply> CLAUDE.md has a rule. Never mock the clock in billing tests.",),
        ("never mock the clock in billing tests", "reply> Never mock the clock in billing tests."),
        ("run> make => warning: old cache format found", "reply> Warning: old cache format found"),
        (f"thinking> {'Hmm. ' * 200}\n{CAUSE}",),
    ],
)
def test_what_is_no_statement(events: tuple[str, ...]) -> None:
    assert mine(statements.MINER, session(*events)) == []


def test_a_cause_is_proven_by_the_work_that_followed() -> None:
    proven = (f"thinking> {'Hmm. ' * 200}\n{CAUSE}", "edit> cart.py", "run> pytest")
    assert statuses(statements.MINER, session(*proven), session(*proven)) == ["active"]


@pytest.mark.parametrize(
    "events",
    [
        (f"reply> {CAUSE}", "run> pytest"),
        (f"reply> {CAUSE}", "now the footer", "edit> footer.py", "run> pytest"),
        ("reply> Never mock the clock in billing tests.", "edit> cart.py", "run> pytest"),
    ],
)
def test_unrelated_work_proves_nothing(events: tuple[str, ...]) -> None:
    assert statuses(statements.MINER, session(*events), session(*events)) == ["quarantined"]


def test_a_revert_counts_against_a_cause() -> None:
    undone = session(f"reply> {CAUSE}", "edit> cart.py")
    undone.commits = [Commit(next(_clock), ["cart.py"], True)]
    assert statuses(statements.MINER, undone) == ["stale"]


def test_the_better_evidenced_statement_wins() -> None:
    always, never = (f"reply> {word} vacuum the ledger nightly." for word in ("Always", "Never"))
    assert statuses(statements.MINER, always, always, never) == ["quarantined", "superseded"]


def test_a_session_gives_few_statements() -> None:
    replies = [f"reply> Never vacuum table{n} nightly." for n in range(50)]
    assert len(mine(statements.MINER, session(*replies))) == 6


# All of them


@pytest.mark.parametrize(
    "piece",
    [
        "no, ",
        "always ",
        "a.",
        "1.",
        "* ",
        "`",
        " ",
        "\n",
        "is at /a/b ",
        "Never x. ",
        "İ",
        "永远不要",
    ],
)
@pytest.mark.parametrize("length", [390, 20_000])
def test_hostile_text_gives_only_short_single_lines(piece: str, length: int) -> None:
    text = "never use " + piece * (length // len(piece))
    events = (text, f"denial> {text}", f"reply> {text}", answer(f"{text}?", text))
    found = [belief for miner in MINERS for belief in mine(miner, session(*events))]
    assert all(len(belief.text) <= 220 and "\n" not in belief.text for belief in found)


def test_rules_that_differ_in_one_name_stay_apart() -> None:
    sessions = [session(f"never deploy service{n} on Fridays") for n in range(3000)]
    assert len(mine(rules.MINER, *sessions)) == 3000
