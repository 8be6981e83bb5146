"""The working trees of the made-up projects."""

# ruff: noqa: E501

SHOP = {
    "README.md": "# Shop\n\nA small web shop. `make test` runs the tests.\n",
    "Makefile": "test:\n\tuv run pytest\n\nlint:\n\tuv run ruff check .\n\nseed:\n\t./scripts/seed.sh\n",
    "pyproject.toml": '[project]\nname = "shop"\ndependencies = ["fastapi", "sqlalchemy", "stripe"]\n',
    ".gitignore": "*.log\n",
    "docker-compose.yml": "services:\n  db:\n    image: postgres:16\n",
    "scripts/deploy.sh": '#!/bin/sh\necho "deploying to $2"\n',
    "scripts/seed.sh": "#!/bin/sh\necho seeding\n",
    "docs/refunds.md": "# Refunds\n\n## Partial refunds\n\nRefund the line, then its share of tax.\n",
    "db/migrations/0001_orders.sql": "CREATE TABLE orders (id serial PRIMARY KEY);\n",
    "db/migrations/0002_coupons.sql": "CREATE TABLE coupons (code text PRIMARY KEY);\n",
    "secrets/stripe.txt": "made up\n",
    "shop/__init__.py": "",
    "shop/core/__init__.py": "",
    "shop/core/money.py": '''"""Amounts are whole cents."""

from decimal import ROUND_HALF_EVEN, Decimal


def to_cents(amount: Decimal) -> int:
    return int(amount.quantize(Decimal(1), rounding=ROUND_HALF_EVEN))
''',
    "shop/core/settings.py": 'CURRENCY = "EUR"\nFREE_SHIPPING_FROM = 5000\n',
    "shop/checkout/__init__.py": "",
    "shop/checkout/cart.py": '''"""A customer's cart, and what it costs."""

from dataclasses import dataclass, field
from decimal import Decimal

from shop.checkout.coupons import Coupon
from shop.checkout.tax import vat_rate
from shop.core.money import to_cents
from shop.core.settings import FREE_SHIPPING_FROM


@dataclass
class Line:
    sku: str
    cents: int
    quantity: int = 1


@dataclass
class Cart:
    country: str
    lines: list[Line] = field(default_factory=list)
    coupon: Coupon | None = None

    def subtotal(self) -> int:
        return sum(line.cents * line.quantity for line in self.lines)

    def shipping(self) -> int:
        return 0 if self.subtotal() >= FREE_SHIPPING_FROM else 490

    def total(self) -> int:
        net = Decimal(self.subtotal())
        if self.coupon:
            net = self.coupon.apply(net)
        return to_cents(net * (1 + vat_rate(self.country))) + self.shipping()
''',
    "shop/checkout/coupons.py": """from dataclasses import dataclass
from decimal import Decimal


@dataclass
class Coupon:
    code: str
    percent: int

    def apply(self, net: Decimal) -> Decimal:
        return net * (100 - self.percent) / 100
""",
    "shop/checkout/tax.py": """from decimal import Decimal

RATES = {"DE": Decimal("0.19"), "FR": Decimal("0.20")}


def vat_rate(country: str) -> Decimal:
    return RATES.get(country, Decimal(0))
""",
    "shop/billing/__init__.py": "",
    "shop/billing/invoices.py": """from shop.checkout.cart import Cart
from shop.core.settings import CURRENCY


def render_invoice(cart: Cart) -> str:
    return f"{cart.total() / 100:.2f} {CURRENCY}"
""",
    "shop/billing/webhooks.py": """import stripe

from shop.billing.invoices import render_invoice

seen: set[str] = set()


def handle_event(event: stripe.Event) -> str | None:
    if event.id in seen:
        return None
    seen.add(event.id)
    return render_invoice(event.data.cart)
""",
    "shop/billing/paypal.py": "def capture(order):\n    return order\n",
    "shop/web/__init__.py": "",
    "shop/web/routes.py": """from fastapi import FastAPI

from shop.billing.webhooks import handle_event
from shop.checkout.cart import Cart

app = FastAPI()
app.post("/webhooks/stripe")(handle_event)


@app.post("/cart/total")
def cart_total(cart: Cart) -> int:
    return cart.total()
""",
    "tests/test_cart.py": """from shop.checkout.cart import Cart, Line


def test_total():
    assert Cart("DE", [Line("mug", 1000)]).total() == 1680
""",
    "tests/test_webhooks.py": """from shop.billing.webhooks import seen


def test_nothing_is_seen_at_first():
    assert not seen
""",
}
STOREFRONT = {
    "package.json": '{"scripts": {"test": "vitest run", "build": "vite build", "lint": "eslint ."}}',
    "src/api.ts": "export const total = () => fetch('/cart/total');\n",
    "src/pages/Checkout.tsx": "import { total } from '../api';\n\nexport const Checkout = total;\n",
}
INGEST = {
    "go.mod": "module example.com/ingest\n",
    "main.go": "package main\n\nfunc main() {}\n",
    "queue/retry.go": "package queue\n\nfunc Backoff(try int) int { return 1 << try }\n",
}
