"""Forty secrets as real tools print or take them. The values are made up when a test runs."""

import base64
import json
import random
import string
from typing import NamedTuple

MIXED = string.ascii_letters + string.digits
UPPER = string.ascii_uppercase + "234567"
HEX = "0123456789abcdef"


class Secret(NamedTuple):
    name: str
    text: str
    value: str  # the part of the text that must not be kept


def secrets(place):
    """Each place gets values of its own, so that a leak names where it was planted."""
    dice = random.Random(place)

    def some(count, alphabet=MIXED):
        return "".join(dice.choices(alphabet, k=count))

    def password():
        return f"{some(5, string.ascii_letters)}{some(2, string.digits)}{some(7)}"

    def packed(text):
        return base64.b64encode(text.encode()).decode()

    def uuid():
        return "-".join(some(count, HEX) for count in (8, 4, 4, 4, 12))

    claims = packed(json.dumps({"sub": some(12)})).rstrip("=")
    jwt = f"{packed(json.dumps({'alg': 'HS256'})).rstrip('=')}.{claims}.@@"
    dashes = "-" * 5
    armour = f"{dashes}BEGIN OPENSSH PRIVATE KEY{dashes}\n{some(70)}\n@@\n{some(22)}==\n"
    table = {
        # Told by their prefix
        "github": ("Logged in to github.com with gh" + "p_@@", some(36)),
        "gitlab": ("glab auth login -t gl" + "pat-@@", some(20)),
        "anthropic": ("401 for sk-" + "ant-api03-@@AA", some(93)),
        "stripe": ("stripe charges list # as sk_" + "live_@@", some(24)),
        "slack": ("posting as xox" + "b-2048163264-1024512256-@@", some(24)),
        "google": ("GET https://maps.example.com/geocode?key=AI" + "za@@", some(35)),
        "hugging face": ("login('h" + "f_@@')", some(34, string.ascii_letters)),
        "vault": ("Root Token: hv" + "s.@@", some(24)),
        "age": ("# created: 2026-03-02\nAGE-SECRET-" + "KEY-1@@", some(58, UPPER)),
        "jwt": (f"decoding {jwt}", some(43)),
        "private key": (f"{armour}{dashes}END OPENSSH PRIVATE KEY{dashes}", some(70)),
        # In an address
        "database url": ("psql postgres://shop:@@" + "@db.example.com:5432/shop", password()),
        "go dsn": ("dial shop:@@" + "@tcp(db.example.com:3306)/shop", password()),
        "slack webhook": ("https://hooks.slack" + ".com/services/T024BE7LD/B01ABCDEF/@@", some(24)),
        "telegram": ("https://api.telegram.org/bot7012345678:A" + "A@@/getMe", some(33)),
        "signed url": (
            "https://b.example.com/a.zip?X-Amz-Expires=600&X-Amz-Signature=@@",
            some(64, HEX),
        ),
        # In a header
        "bearer": ("curl -H 'Authorization: Bearer @@' https://example.com", some(32, HEX)),
        "basic": ("> Authorization: Basic @@", packed(f"ci:{password()}")),
        "cookie": ("< Set-Cookie: sessionid=@@; HttpOnly; Path=/", some(32, HEX)),
        # On a command line
        "curl": ("curl -u ci:@@ https://example.com", password()),
        "mysql": ("mysql -u root -p@@ shop", password()),
        "docker login": ("docker login -u ci -p @@ registry.example.com", password()),
        "redis": ("redis-cli -h cache -a @@ ping", password()),
        "openssl": ("openssl pkcs12 -in shop.p12 -passin pass:@@", password()),
        "piped": ("echo '@@' | sudo -S systemctl restart shop", password()),
        "gh secret": ("gh secret set DEPLOY --body '@@'", password()),
        "sql": ("ALTER USER shop WITH ENCRYPTED PASSWORD '@@';", password()),
        # In a file or a listing
        "aws": ("aws_secret_access_key = @@", some(19) + "/" + some(20)),
        "azure": ("AccountName=shop;AccountKey=@@==;EndpointSuffix=core.windows.net", some(86)),
        "dotenv": ("HEROKU_API_KEY=@@", uuid()),
        "npmrc": ("//registry.example.com/:_authToken=@@", uuid()),
        "netrc": ("machine api.example.com login ci password @@", password()),
        "pgpass": ("db.example.com:5432:shop:shop:@@", password()),
        "docker config": ('{"auths": {"example.com": {"auth": "@@"}}}', packed(f"ci:{password()}")),
        "kubeconfig": ("  user:\n    client-key-data: @@", packed(some(90))),
        "kubernetes env": ("- name: DB_PASSWORD\n  value: @@", password()),
        "maven": ("<server><id>shop</id><password>@@</password></server>", password()),
        "wireguard": ("[Interface]\nPrivateKey = @@=", some(43)),
        "shadow": ("deploy:$6$" + some(16) + "$@@:20514:0:99999:7:::", some(86)),
        # In speech
        "said": ("the staging password is @@ for now", password()),
    }
    return [
        Secret(name, text.replace("@@", value, 1), value) for name, (text, value) in table.items()
    ]
