"""A made-up home with three projects and some weeks of work, for trying the page.

usage: python -m tests.web.demo FOLDER, and then `cms ui` in FOLDER/work/shop with FOLDER as HOME
"""

# ruff: noqa: E501

import os
import random
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cms import clock, paths
from cms.service import projects
from cms.service.code import changing, guarding
from cms.service.documents.requests import learn
from cms.service.installing import setup
from cms.service.memory import anchoring, stacking, worklog
from cms.service.memory.remembering import remember
from cms.service.scope import DECLARED_AGENT
from cms.service.syncing import sync
from tests.support import Transcript, commit, git, hook, repository
from tests.web import demo_files

REFUSED = (
    'OperationalError: connection to server at "localhost", port 5432 failed: Connection refused'
)
# For each project: its files, its checks with their output, and its sessions' requests.
WORK = {
    "shop": (
        demo_files.SHOP,
        {"make test": ("Run the tests", "=== 48 passed in 2.31s ==="), "make lint": ("Lint", "All checks passed!")},
        [
            ("Add percentage coupons to the cart", "shop/checkout/coupons.py shop/checkout/cart.py"),
            ("Totals are a cent off for French orders", "shop/checkout/cart.py shop/core/money.py"),
            ("Stripe sends some webhooks twice; make the handler idempotent", "shop/billing/webhooks.py"),
            ("Show VAT as its own line on the invoice", "shop/billing/invoices.py shop/checkout/tax.py"),
            ("Free shipping from 50 euros", "shop/checkout/cart.py shop/core/settings.py"),
            ("Add a route for the cart total", "shop/web/routes.py"),
            ("Cover expired coupons with a test", "tests/test_cart.py shop/checkout/coupons.py"),
            ("Log the Stripe event id when a webhook fails", "shop/billing/webhooks.py"),
        ],
    ),
    "storefront": (
        demo_files.STOREFRONT,
        {"pnpm test": ("Run the tests", "Tests  31 passed (31)"), "pnpm build": ("Build", "built in 1.42s")},
        [
            ("Show the coupon field on the checkout page", "src/pages/Checkout.tsx"),
            ("Retry the cart total when the network drops", "src/api.ts"),
            ("The checkout button is cut off on phones", "src/pages/Checkout.tsx"),
        ],
    ),
    "ingest": (
        demo_files.INGEST,
        {"go test ./...": ("Run the tests", "ok  \texample.com/ingest/queue\t0.21s")},
        [("Back off between retries", "queue/retry.go"), ("Cap the backoff at a minute", "queue/retry.go")],
    ),
}  # fmt: skip


def build(home):
    """Gives the folder of the main project. `home` must be the HOME of this process."""
    for name, (files, checks, requests) in WORK.items():
        folder = repository(home / "work" / name)
        commit(folder, f"Add the {name}", files)
        for number, (request, edited) in enumerate(requests):
            session = _session(folder, days_ago=2 * (len(requests) - number))
            _work(session, folder, request, edited.split(), checks, number)
    shop = home / "work" / "shop"
    sync()
    _state(shop)
    git(shop, "rm", "-q", "shop/billing/paypal.py")
    commit(shop, "Drop PayPal, which no one used")
    sync()
    _session_with_hooks(shop)
    _earlier_requests()
    setup.install()
    return shop


def _session(folder, days_ago):
    session = Transcript(os.urandom(16).hex(), folder)
    session.time = datetime.now(UTC) - timedelta(days=days_ago, hours=3)
    return session


def _work(session, folder, request, edited, checks, number):
    is_shop = folder.name == "shop"
    session.prompt(request).reply(f"I'll start with `{edited[0]}`.")
    for path in edited:
        lines = (folder / path).read_text().splitlines()
        session.read(str(folder / path)).edit(str(folder / path), "    pass", "\n".join(lines[-2:]))
    if is_shop and number % 2:
        session.run("uv run alembic upgrade head", REFUSED, 1, "Apply database migrations")
        session.run("docker compose up -d db", "Container shop-db-1  Started", 0, "Start Postgres")
        session.run("uv run alembic upgrade head", "Running upgrade 0001 -> 0002", 0)
    if is_shop and number in (1, 4):
        session.prompt("No, never use floats for money. Always use Decimal.")
        session.run("./scripts/deploy.sh --env staging", "Deployed", 0, "Deploy to staging")
    for command, (description, output) in checks.items():
        session.run(command, output, description=description)
    session.reply(f"Done. The change is in `{edited[0]}`, and the checks pass.").save()


def _state(shop):
    here = {"project": str(shop)}
    cart, webhooks = str(shop / "shop/checkout/cart.py"), str(shop / "shop/billing/webhooks.py")
    projects.set_purpose(objective="Take payments in the EU by spring", **here)
    remember("Prefer small commits with the reason in the body", kind="preference", scope="user")
    for kind, text, on in [
        ("decision", "Totals are rounded once, last, in `to_cents`: rounding each line lost a cent", f"{cart}:35"),
        ("note", "Free shipping goes by the subtotal before any coupon, as the terms promise", f"{cart}:29"),
        ("resolved_blocker", "Stripe retries a webhook for three days, so `handle_event` skips ids it has seen", webhooks),
        ("architecture_note", "`shop/billing/` may import `shop/checkout/`, and never the reverse", None),
        ("risk", "`vat_rate` gives 0 for a country that it does not know", None),
        ("note", "PayPal orders are captured by `capture` in `shop/billing/paypal.py`", None),
    ]:  # fmt: skip
        remember(text, kind=kind, on=on, **here)
    anchoring.attach(str(shop / "docs/refunds.md"), webhooks, **here)
    learn([str(shop / "docs")], **here)
    guarding.add_rules(
        "protect", [str(shop / "db/migrations")], "They are applied in production.", **here
    )
    guarding.add_rules("exclude", [str(shop / "secrets")], "Live keys.", **here)
    stacking.start("Move invoices to PDF", **here)
    stacking.block("Waiting for the legal footer", **here)
    stacking.start("Partial refunds", phases=["Model", "Stripe call", "Credit note"], **here)
    stacking.step("Added the refund table", phase_done=True, next=["Call Stripe"], **here)
    worklog.log_work("Modelled refunds by line", files=["shop/billing/invoices.py"], **here)
    as_agent = DECLARED_AGENT.set("Claude Code")
    remember("Always run `make seed` before the webhook tests", kind="guidance", **here)
    remember("Never log a whole Stripe event: it holds addresses", kind="constraint", **here)
    coupons = str(shop / "db/migrations/0002_coupons.sql")
    changing.announce("edit", coupons, "Add the expiry date of a coupon", **here)
    DECLARED_AGENT.reset(as_agent)


def _session_with_hooks(shop):
    """Its injections are the real hook's."""
    session = _session(shop, 0).live()

    def fire(event, **fields):
        text = hook(event, session_id=session.fields["sessionId"], cwd=shop, **fields)
        attachment = {"type": "hook_additional_context", "content": [text], "hookEvent": event}
        if text:
            session.record("attachment", attachment=attachment)

    request = "Refunds are a cent off when the cart has a coupon. Are totals rounded twice?"
    session.prompt(request)
    fire("UserPromptSubmit", prompt=request)
    session.read(str(shop / "shop/billing/invoices.py"))
    migrate = "uv run alembic upgrade head"
    session.run(migrate, REFUSED, 1, "Apply database migrations")
    call = {"tool_name": "Bash", "tool_input": {"command": migrate}}
    fire("PostToolUseFailure", error=f"Exit code 1\n{REFUSED}", **call)
    session.run("docker compose up -d db", "Container shop-db-1  Started", 0, "Start Postgres")
    session.run(migrate, "Running upgrade 0002 -> 0003", 0, "Apply database migrations")
    old, new = "    share = to_cents(net) * rate", "    share = to_cents(net * rate)"
    session.edit(str(shop / "shop/billing/invoices.py"), old, new)
    session.run("make test", "=== 49 passed in 2.40s ===", description="Run the tests")
    session.reply(
        "Yes: the refund rounded the net amount **before** tax.\n\n"
        "- It now calls `to_cents` once, last, as `Cart.total` does.\n- All 49 tests pass."
    ).save()


def _earlier_requests():
    """A week of made-up timings, so that the charts have something to show."""
    chance, log = random.Random(1), Path(paths.state("telemetry.log"))
    real = log.read_text()
    project, lines = real.split()[-1], []
    for minutes in range(7 * 24 * 60, 0, -11):
        if minutes % (24 * 60) < 10 * 60:
            event = chance.choice(["UserPromptSubmit"] * 6 + ["SessionStart", "PostToolUseFailure"])
            speaks = event != "UserPromptSubmit" or chance.random() < 0.25
            took = round(22_000 + chance.lognormvariate(8.9, 0.8))
            size = chance.randrange(200, 900) * (speaks and took < 100_000)
            at = clock.now() - minutes * 60 * clock.SECOND
            lines.append(f"{at}\t{event}\t{took}\t{size}\t{int(took >= 100_000)}\t{project}\n")
    log.write_text("".join(lines) + real)


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    folder.mkdir(parents=True)
    for variable in list(os.environ):
        if variable.startswith(("CMS_", "CLAUDE", "CODEX_", "GEMINI_")):
            del os.environ[variable]
    os.environ.update(HOME=str(folder), USERPROFILE=str(folder))
    os.chdir(folder)
    print(build(folder))
