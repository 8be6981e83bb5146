"""Fake secrets are put together at run time, so that no scanner finds one in the repository."""

import base64
import hashlib
import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cms.text.redact import BLOB, MARK, drop_blobs, redact

SHORT = "Fake" + "9pw"
NOISE = base64.b64encode(hashlib.shake_128(b"cms").digest(3000)).decode()
MIXED = "".join(filter(str.isalnum, NOISE))
HEX = hashlib.sha256(b"cms").hexdigest()
UUID = "3f2b8c1e-9a4d-4e7b-8c2f-1d5e6a7b9c0d"

# § marks the secret's place, and ¶ a line break.
PLACES = r"""
curl -u ci:§ https://example.com
curl -sS -X POST https://example.com --user 'ci:§'
curl https://example.com \¶  --user=ci:§
curl -sSu ci:§ example.com
http -a ci:§ example.com
redis://:§@db
postgres://app:§@db:5432/shop
https://me@example.com:§@git.example.com/shop.git
app:§@tcp(db:3306)/shop
https://example.com/?page=2&api_key=§&sort=asc
https://example.com/?key=§
https://example.com/cb#access_token=§&state=x
https://example.com/f?sv=2024&sig=§
Server=db;User Id=sa;Password=§;Encrypt=true
Server=db;Uid=sa;Pwd=§;
DB_TOKEN=§
export AWS_SECRET_ACCESS_KEY="§"
PGPASSWORD=§ psql -h db
docker run -e SMTP_PASS=§ app
STRIPE_KEY='§'
SECRET_KEY_BASE=§
API_TOKEN_2=§
${DB_PASSWORD:-§}
$env:API_KEY = "§"
ENV DB_PASSWORD §
//registry.example.com/:_authToken=§
spring.datasource.password=§
java -Ddb.password=§ -jar app.jar
{"password": "§", "user": "ci"}
{\"clientSecret\":\"§\"}
{\\\"token\\\": \\\"§\\\"}
"A=1\nTOKEN=§\nB=2"
{"name":"API_TOKEN","value":"§"}
db:¶  password: §¶  port: 5432
- name: DB_PASSWORD¶  value: §
api_key = "§"
aws_secret_access_key = §
<password>§</password>
<add key="ApiKey" value="§"/>
const apiKey: string = '§';
token := "§"
'password' => '§',
connect(user="ci", password="§")
os.environ["API_TOKEN"] = "§"
os.getenv("DB_PASSWORD", "§")
user.setPassword("§")
requests.get(url, auth=("ci", "§"))
SECRET = b"§"
Authorization: Bearer §
curl -H "authorization: Basic §" example.com
{"Authorization": "token §"}
Proxy-Authorization: §
send it as Bearer §
-H 'X-Api-Key: §'
PRIVATE-TOKEN: §
Cookie: §
tool --password § --verbose
tool --token=§
tool --api-key '§'
keytool -storepass §
mysql -u root -p§ shop
docker exec db mysqldump -p'§' shop
sshpass -p § ssh -p 2200 host
docker login -u ci -p § registry.example.com
echo § | docker login -u ci --password-stdin
echo "§" | sudo -S make install
redis-cli -h db -a § ping
sqlcmd -U sa -P §
ldapsearch -D cn=admin -w §
smbclient //host/share -U ci%§
htpasswd -bc users ci §
gh secret set DEPLOY --body §
aws configure set aws_secret_access_key §
requirepass §
ALTER ROLE app WITH PASSWORD '§';
CREATE USER app IDENTIFIED BY '§';
machine example.com login ci password §
my password is §
The password for the staging db is § and it works
the API key is `§`
the token is §
change the password to §
**Password:** §
| DB_PASSWORD | § |
password:¶  §
the password is actually §
export GH_PAT=§
db.example.com:5432:shop:app:§
*:*:*:app:§
printf '%s' '§' | docker login --password-stdin
docker login -u ci --password-stdin <<< "§"
echo '§' | sudo chpasswd
ssh-keygen -t ed25519 -N '§'
openssl enc -aes-256-cbc -k §
define( 'AUTH_KEY',         '§' );
psk="§"
HTTPBasicAuth("ci", "§")
new NetworkCredential("ci", "§")
password: |¶  §
A temporary password is generated for root@localhost: §
数据库 password：§，谢谢
smtp.login("me@example.com", "§")
client.authenticate(user, '§')
new UsernamePasswordCredentials("ci", "§")
the login is admin / § for now
creds: admin:§
sqlplus -s scott/§@orcl
jdbc:oracle:thin:scott/§@db:1521/orcl
rabbitmqctl change_password ci §
cqlsh -u ci -p § db
lftp -u ci,§ ftp.example.com
keytool -srcstorepass § -list
az keyvault secret set --name db --value §
printf § | docker secret create db -
echo § | passwd --stdin ci
""".strip().split("\n")

TOKENS = [
    "AK" + "IA" + MIXED[:16].upper(),
    "AS" + "IA" + MIXED[:16].upper() + "," + NOISE[:40],
    *("gh" + kind + "_" + MIXED[:36] for kind in "pousr"),
    "github" + "_pat_" + MIXED[:22] + "_" + MIXED[:59],
    "gl" + "pat-" + MIXED[:20],
    "xo" + "xb-1234567890-" + MIXED[:24],
    "xa" + "pp-1-" + MIXED[:30],
    "sk" + "_live_" + MIXED[:24],
    "wh" + "sec_" + MIXED[:32],
    "sk" + "-" + MIXED[:48],
    "sk" + "-proj-" + MIXED[:20] + "_" + MIXED[:40],
    "sk" + "-ant-api03-" + MIXED[:90] + "-AA",
    "AI" + "za" + MIXED[:35],
    "GOC" + "SPX-" + MIXED[:28],
    "np" + "m_" + MIXED[:36],
    "py" + "pi-AgEI" + MIXED[:80],
    "h" + "f_" + MIXED[:34],
    "do" + "p_v1_" + HEX,
    "sh" + "pat_" + HEX[:32],
    "da" + "pi" + HEX[:32],
    "dckr" + "_pat_" + MIXED[:27],
    "AGE-SECRET" + "-KEY-1" + MIXED[:58].upper(),
    "ey" + "J" + MIXED[:30] + ".ey" + "J" + MIXED[:60] + "." + MIXED[:43],
]

# Only a long random word is taken here.
ARGUMENTS = """
cargo login §
cd shop && cargo login --registry acme § && cargo publish
run `wandb login §` first
doctl auth init -t §
poetry config pypi-token.pypi "§"
composer config http-basic.example.com ci §
sudo vault operator unseal §
vault kv put secret/db value=§
kubectl create secret generic db --from-literal=url=§
""".strip().split("\n")

ORDINARY = rf"""
go test ./internal/token -run TestParseRS256JWTWithKID
login: 2024-01-15T10:22:33Z
login("alice", "/dashboard?x=1")
az login --tenant {UUID}
git log fix-login {HEX[:40]}
git diff src/auth {HEX[:40]}
we broke the login in {HEX[:40]}
make login && docker stop {HEX}
pytest tests/auth -k test_oauth2_login_redirects_home
kubectl rollout status login shop-postgres-primary-v2
page.login("admin", "password")
login: src/auth2.py
login: pages/Login2.tsx
login: https://example2.com
ssh -p 2200 deploy@example.com
ssh -i ~/.ssh/deploy-key root@203.0.113.7
git checkout {HEX[:40]}
image@sha256:{HEX}
session {UUID}
key: {UUID}
cache_key={HEX[:32]}
max_tokens=4096
MAX_TOKEN=4096
"input_tokens": 123456
token: string
token = tokens[0]
token = lexer.next_token()
password: str
password: SecretStr
password: Optional[str] = None
password = get_password()
password = new_password
self.password = password
connect(password=db_password, port=1)
password: process.env.DB_PASSWORD,
load(privateKey: Uint8Array): void
privateKey: ed25519Seed
let private_key = vec![0u8; 32];
jq '{{accessToken: .accessToken[:20]}}'
TOKEN=$TOKEN
TOKEN="${{TOKEN}}"
TOKEN=$(cat token.txt)
GITHUB_TOKEN: ${{{{ secrets.GITHUB_TOKEN }}}}
API_KEY=<your key>
API_KEY=your-api-key
API_KEY=sk-...
PASSWORD=********
DB_PASSWORD=¶DB_PORT=5432
PASSWORD_FILE=/run/secrets/db
SSH_KEY=~/.ssh/id_ed25519
USE_PASSWORD=1234
PWD=/home/dev/shop2
docker run -v $PWD:/app2 -p 8080:80 -u 1000:1000 app
docker build --secret id=npmrc .
the password is wrong
my password is expired.
the token is base64 encoded
pass the --password option
a password reset link
1Password's `helper` tool
input("Password: ")
print("token=" + token)
grep -rn "password=" src
{{"password": "Password is required"}}
--- PASS: TestLogin2 (0.00s)
PASS src/auth2.test.ts
12 passed, bypass=abc123
author: dev42
grep API_SECRET /Users/dev2/shop/.env
if not password:¶    retry2 = True
src/auth/token.py:12:import os
key="row1"
Authorization: Bearer $TOKEN
Authorization: Bearer token
a Bearer token
Auth: Basic (see the docs)
Auth: Basic authentication
**Auth:** Bearer JWT
Authorization: Basic base64(user:pass)
Authorization: Bearer ACCESS_TOKEN
token = match.group(0)
client_secret = secrets.token_hex(32)
password = to_bytes(auth[1])
private_key: Ed448PrivateKey
Token: "#d8dee9"
HEX_PAT = "[0-9A-Fa-f]+"
user.signingkey=ssh-ed25519
docker run -p 127.0.0.1:5432:5432 postgres
src/db.rs:5432:std::mem::drop(pool)
app.log:5432:INFO:root:Starting the server
arn:aws:logs:*:*:log-group:shop:*
arn:aws:ssm:*:*:parameter/shop2
awk '{{print $1$2$5}}'
Cookie: the header
postgres://app:${{DB_PASSWORD}}@db/shop
http://localhost:5173/@vite/client
https://example.com:8080 or dev@example.com
ssh://git@example.com:2200/shop.git
curl -u "$USER:$PASS" example.com
curl example.com | sort -u a:b
mysql -u root -p shop
mysql -P3306 && mkdir -p build
task-runner-configuration-for-the-build
npm_config_registry_mirror_url
if line == "-----BEGIN PRIVATE" + " KEY-----":
""".strip().split("\n")

BEGIN, END = (f"-----{word} RSA PRIVATE" + " KEY-----" for word in ("BEGIN", "END"))
KEY_LINES = [NOISE[at : at + 64] for at in range(0, 640, 64)] + ["Zm9vYg=="]


def fill(place, value):
    return place.replace("¶", "\n").replace("§", value)


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("secret", [SHORT, MIXED[:40], HEX], ids=["short", "mixed", "hex"])
def test_the_value_goes_and_the_words_around_it_stay(place, secret):
    for around in ("{}", "İß ✓ 🙂 \ud83e\n{}\nnext line"):
        redacted = around.format(fill(place, MARK))
        assert redact(around.format(fill(place, secret))) == redacted
        assert redact(redacted) == redacted


@pytest.mark.parametrize("place", ARGUMENTS)
@pytest.mark.parametrize("secret", [MIXED[:32], HEX[:40], UUID], ids=["mixed", "hex", "uuid"])
def test_a_random_argument_of_a_command_that_handles_credentials(place, secret):
    assert redact(fill(f"Next:¶{place}¶ok", secret)) == fill(f"Next:¶{place}¶ok", MARK)


@pytest.mark.parametrize("token", TOKENS, ids=range(len(TOKENS)))
def test_a_vendors_token_needs_no_name(token):
    for place in ("§", "use § now", '["§"]', r"a\n§", "x%3D§", "\x1b[32m§\x1b[0m", "-§", "é§"):
        assert redact(fill(place, token)) == fill(place, MARK)


@pytest.mark.parametrize(
    ("place", "secret"),
    [
        ("S" + "G.§", MIXED[:22] + "." + MIXED[:43]),
        ("ya" + "29.§", MIXED[:60]),
        ("ci:$2b$§:20514", "12$" + MIXED[:53]),
        ("$argon2id$§", f"v=19$m=65536,t=3,p=4${MIXED[:22]}${MIXED[:43]}"),
        ("localhost:5432:shop:app:§", "swordfish"),
        ("hv" + "s.§", MIXED[:24]),
        ("bot123456789:§/getMe", "AA" + MIXED[:33]),
        ("https://hooks.slack" + ".com/services/§", "T0123/B0123/" + MIXED[:24]),
        ("https://discord.com/api/webhooks/123456789012345678/§", MIXED[:68]),
        ("https://§@example.com/shop.git", HEX[:40]),
        ("curl -u §: https://example.com", MIXED[:32]),
        ("postgres://app:§@db/shop", "p@ss/w#rd"),
        ("-H 'Cookie: §' -v", f"theme=dark; sid={SHORT}"),
        ("DB_PASSWORD=§ make", "a&b;c(d)e!"),
        ("DB_PASSWORD=§", "hunter"),
        ("DB_PASSWORD=§", "first.second"),
        ("password=§", "123456"),
        ("use token § to log in", SHORT),
        ("\x1b[32mpassword\x1b[0m: \x1b[1m'§'\x1b[0m", SHORT),
        ('password = "§"', r"correct \" horse"),
        ("  password: §", "Swordfish"),
        ("secret_key: §", "/" + MIXED[:39]),
        ("secret_key: §", "+" + MIXED[:39]),
        ("api_key=§", UUID),
        ("tool --password §", "swordfish"),
        ("curl -u 'ci:§' -v", "two words"),
        ("machine example.com¶login ci¶password §", "swordfish"),
        ("my password is §", "swordfish"),
        ('{"token": "§', SHORT),
        pytest.param('TOKEN="§" make', MIXED, id="long quoted"),
        pytest.param("TOKEN=§ make", MIXED, id="long bare"),
    ],
)
def test_unusual_values(place, secret):
    assert redact(fill(place, secret)) == fill(place, MARK)


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_survives(text):
    assert redact(fill(text, "")) == fill(text, "")


def test_every_secret_of_a_text_goes():
    text = "\n".join([*(fill(place, SHORT) for place in PLACES), *TOKENS])
    assert SHORT not in redact(text)
    assert redact(text).count(MARK) == len(PLACES) + len(TOKENS)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\\n", "\\\\n", "\n    ", " "])
def test_a_private_key_keeps_only_its_markers(line_end):
    text = line_end.join(["before", BEGIN, *KEY_LINES, END, "after"])
    assert redact(text) == line_end.join(["before", BEGIN, MARK, END, "after"])


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\\n", "\n+", "\n    12→", '\\n" +\n  "'])
@pytest.mark.parametrize(
    "lines",
    [
        [BEGIN, *KEY_LINES[:5], "(output cut)"],
        [BEGIN, "Proc-Type: 4,ENCRYPTED", "DEK-Info: AES-128-CBC,00FF", "", *KEY_LINES[:5], "cut"],
        ["(output cut)", KEY_LINES[2][30:], *KEY_LINES[3:], END],
        [BEGIN, *KEY_LINES[:3], "... 4 lines cut ...", *KEY_LINES[7:], END],
    ],
    ids=["no end", "encrypted", "no begin", "no middle"],
)
def test_a_cut_private_key(lines, line_end):
    redacted = redact(line_end.join(["$ cat id_rsa", *lines]))
    assert not any(line[-8:] in redacted for line in KEY_LINES)
    assert redacted.startswith("$ cat id_rsa")
    assert redact(redacted) == redacted


def test_redacted_json_is_still_json():
    key = "\n".join([BEGIN, *KEY_LINES, END, ""])
    redacted = redact(json.dumps({"private_key": key, "note": f'TOKEN="{SHORT}"'}))
    assert json.loads(redacted) == {
        "private_key": f"{BEGIN}\n{MARK}\n{END}\n",
        "note": f'TOKEN="{MARK}"',
    }


PIECES = [
    *"password TOKEN api_key auth Cookie Bearer curl mysql -p -u is :// @ = : \" ' \\ ; &".split(),
    *[" ", " ", "\n", SHORT, MARK, TOKENS[0], BEGIN, END, KEY_LINES[0], "é"],
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_redaction_is_idempotent(text):
    assert redact(redact(text)) == redact(text)


@pytest.mark.parametrize("unit", ["a", "eyJ-", "token=$", "a@", "key ", "mysql -P ", BEGIN, END])
def test_a_long_repetitive_line_hides_nothing(unit):
    line = unit * (100_000 // len(unit))
    assert redact(f"{line} x DB_TOKEN={SHORT}").endswith(f" DB_TOKEN={MARK}")


@pytest.mark.parametrize("blob", [NOISE, NOISE[:200], NOISE[:202] + "==", HEX * 4], ids=len)
def test_blobs_are_dropped_wherever_they_start(blob):
    for indent in range(9):
        assert drop_blobs(" " * indent + f"é {blob} end") == " " * indent + f"é {BLOB} end"


def test_a_data_uri_is_a_blob():
    assert drop_blobs(f'<img src="data:image/png;base64,{NOISE[:40]}">') == f'<img src="{BLOB}">'


@pytest.mark.parametrize(
    "text", ["", NOISE[:199], "-" * 2000, "/src/deep" * 40, "word " * 99], ids=len
)
def test_what_is_no_blob_stays(text):
    assert drop_blobs(text) == text


def test_importing_is_light_enough_for_the_hook():
    code = (
        "import sys; from cms.text import redact, secret_values;"
        "print(secret_values.compiled.cache_info().currsize,"
        "*{'typing', 'dataclasses', 'pathlib'} & set(sys.modules))"
    )
    root = Path(__file__).parents[2]
    assert subprocess.check_output([sys.executable, "-S", "-c", code], cwd=root).split() == [b"0"]


def test_a_long_chain_of_names_is_judged_without_trying_every_split():
    assert "[REDACTED]" in redact("password=a" + "?.aa" * 30 + "%")
