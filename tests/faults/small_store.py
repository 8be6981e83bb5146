"""A small made-up history that uses every feature. It is built in the HOME of this process."""

import os

from cms.memory.records import KINDS
from cms.service import projects
from cms.service.code import changing, guarding
from cms.service.documents.requests import learn
from cms.service.erasing.requests import forget
from cms.service.memory import anchoring, stacking, worklog
from cms.service.memory.remembering import remember
from cms.service.steering import confirm, decay, reject
from cms.service.syncing import sync
from tests.agents.gemini_chats import Chat
from tests.agents.test_codex_records import Rollout, exited
from tests.support import Transcript, column, commit, git, hook, repository

REMOTE = "git@example.com:acme/shop.git"
HOST = "quokka7"  # it stands in every kind of record, for tests to forget
FORGOTTEN = "wombat9"  # it is forgotten already
REFUSED = "OperationalError: connection to server at localhost, port 5432: Connection refused"
FILES = {
    "shop/cart.py": "def to_cents(amount):\n    return round(amount * 100)\n",
    "shop/tax.py": "from shop.cart import to_cents\n\n\ndef vat_rate(country):\n    return 20\n",
    "shop/paypal.py": "def capture(order):\n    return order\n",
    "deploy.sh": "#!/bin/sh\n",
    "db/0001.sql": "CREATE TABLE orders (id INTEGER);\n",
    "docs/refunds.md": "# Refunds\n\nA refund is rounded once, by `to_cents` in `shop/cart.py`.\n",
    "docs/scan.pdf": "%PDF-1.4 cut short",
    "docs/oncall.txt": "Page the payments team when refunds queue up.\n",
}


def checkout(home):
    return commit(repository(home / "shop", REMOTE), "Add the cart", FILES)


def transcripts(shop, name="day"):
    """Of all three agents."""
    for day in range(3):
        session = Transcript(f"{name}-{day}", shop, day=day)
        session.prompt(f"Totals are a cent off in {name} order {day}").reply("I'll read the cart.")
        session.read(f"{shop}/shop/cart.py").edit(f"{shop}/shop/cart.py")
        session.run("alembic upgrade head", REFUSED, 1, "Apply database migrations")
        session.run("docker compose up -d db", "Started", description="Start Postgres")
        session.run("alembic upgrade head", "Running upgrade 0001 -> 0002")
        session.prompt("No, never use floats for money. Always use Decimal.")
        session.run(f"./deploy.sh --host {HOST}", "Deployed", description="Deploy to staging")
        session.run("make test", "=== 48 passed in 2.31s ===", description="Run the tests")
        session.reply(f"Done. {'Each line of the order keeps its own tax rate. ' * 20}")
        session.raw({"type": "summary", "summary": f"Rounding {day}", "leafUuid": session.uuid})
        session.save()
    session.fork(f"{name}-fork").prompt(f"And the invoices on {HOST}?").save()
    Transcript(f"{name}-late", shop, day=4).prompt("Is it built?").result("ok", id="lost").save()
    rollout = Rollout(f"{name}-codex", str(shop)).prompt("Lint the tax module")
    rollout.call("exec_command", exited(0, "All checks passed!"), cmd="ruff check shop")
    chat = Chat(shop)
    chat.say("user", "List the migrations")
    chat.run("ls db", "0001.sql")
    chat.save()


def instinct(words):
    return column("SELECT id FROM instincts WHERE text LIKE ? ORDER BY id", f"%{words}%")[0]


def build(home):
    """Gives the project's folder, which it makes the current one."""
    os.chdir(shop := checkout(home))
    transcripts(shop)
    sync()
    confirm(instinct("Decimal"))
    _state()
    git(shop, "mv", "shop/paypal.py", "shop/wallet.py")
    commit(shop, "Name the wallet for what it does")
    _be_offered(shop)
    reject(instinct("make test"))
    decay(days=1)
    remember(f"The old build host is {FORGOTTEN}")
    forget(matching=FORGOTTEN)
    sync()
    return shop


def _state():
    projects.set_purpose(objective="Take payments in the EU by spring")
    remember("Prefer small commits", kind="preference", scope="user")
    old = remember("Totals are rounded for each line", kind="decision")["id"]
    remember("Totals are rounded last, in `to_cents`", replaces=old, on="shop/cart.py:2")
    remember(f"Staging runs on {HOST}, behind the office network", tags=["ops"])
    remember("Coupons may be stacked", propose=True)
    for kind, text in {
        "constraint": "Never log a whole payment event",
        "guidance": "Seed the database before the webhook tests",
        "claim": "`vat_rate` is defined in `shop/tax.py`",
        "observation": "Most refunds come on Mondays",
        "architecture_note": "Tax may import the cart, and never the reverse",
        "risk": "Unknown countries get the French rate",
        "summary": "The spring release added vouchers",
        "message": "Ask legal about the invoice footer — « mentions légales », 发票",
    }.items():
        remember(text, kind=kind)
    remember("Webhooks came twice until their ids were kept", kind="resolved_blocker")
    anchoring.attach("docs/oncall.txt", "shop/cart.py")
    learn(["docs"])
    stacking.start("Move invoices to PDF")
    stacking.block("Waiting for the footer")
    stacking.start("Partial refunds", phases=["Model", "Credit note"])
    stacking.step("Added the refund table", phase_done=True, next=["Word the credit note"])
    worklog.log_work("Modelled refunds by line", files=["shop/cart.py"])
    assert set(column("SELECT kind FROM memories")) == set(KINDS)
    guarding.add_rules("protect", ["db"], f"They are applied on {HOST}.")
    changing.announce("edit", "shop/tax.py", "Add the Belgian rate")


def _be_offered(shop):
    session = Transcript("offered", shop).live().prompt("Migrate the database")
    session.run("alembic upgrade head", REFUSED, 1)
    call = {"tool_name": "Bash", "tool_input": {"command": "alembic upgrade head"}}
    error = f"Exit code 1\n{REFUSED}"
    assert hook("PostToolUseFailure", session_id="offered", cwd=shop, error=error, **call)
    session.live().run("docker compose up -d db", "Started").save()
    sync()
