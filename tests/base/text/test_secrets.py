import base64
import random
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from okl.base.text.secrets import REDACTED, redact

GENERATED = ["q7Zp2Lx9" * 4, "0c1d9e8f7a6b5c4d3e2f1a0b9c8d7e6f"]
TYPED = ["Hx4&rivet9Qw", "m00n$Light#77", "k2(v9)w@8!zp%q", "otter2024"]
PASSWORD_PLACES = r"""
MAIL_PASSWORD = "§"
password: str = '§'
const dbPassword: string = "§";
let password: &'static str = "§";
var adminPass string = "§"
pwd := "§"
char password[32] = "§";
#define WIFI_PASSWORD "§"
os.environ["SMTP_PASS"] = "§"
os.getenv("DB_PASSWORD", "§")
process.env.DB_PASSWORD || '§'
'password' => '§',
{"user": "a", "password": "§"}
{\"password\":\"§\"}
if password == "§":
source.setPassword("§");
secret = b"§"
SECRET_KEY = SecretStr("§")
password <- "§"
  password: §
spring.datasource.password=§
password = §
export PGPASSWORD=§
ENV DB_PASSWORD §
DB_PASSWORD_PROD=§
${DB_PASSWORD:-§}
<password>§</password>
<add key="SmtpPassword" value="§"/>
- name: DB_PASSWORD⏎+  value: §
variable "db_password" {⏎  default = "§"
PASSWORD = (⏎    "§"⏎)
Server=db;Uid=app;Pwd=§;Encrypt=yes
jdbc:mysql://db/shop?user=a&password=§&ssl=true
postgres://app:§@db/shop
redis://:§@cache:6379
app:§@tcp(db:3306)/shop
tool --password § --verbose
java -Ddb.password=§ -jar a.jar
mysql -u root -p'§' shop
sshpass -p '§' ssh host
docker login -u me -p § registry
echo "§" | docker login --password-stdin
curl -s -u admin:§ https://example.com
redis-cli -h cache -a § ping
machine example.com login me password §
CREATE USER a IDENTIFIED BY '§';
ALTER ROLE a WITH PASSWORD '§';
requests.get(url, auth=("me", "§"))
credentials = ("admin", "§")
DriverManager.getConnection(url, "me", "§")
KeyError: REDIS_PASS=§ was refused
Config(user='a', password='§')
The password is §, so rotate it.
Don't commit `password = "§"`.
"""
TOKEN_PLACES = r"""
use ghp_§ for it
Authorization: Bearer §
headers["Authorization"] = "Basic §"
curl -H "X-Api-Key: §"
STRIPE_KEY: Final[str] = "§"
secret_key_base: §
//registry.example.com/:_authToken=§
https://example.com/a?key=§&b=1
https://§@errors.example.com/4
Cookie: sessionid=§; theme=dark
client-key-data: §
token: >-⏎  §
"""


def cases(places, values):
    return [(place.replace("⏎", "\n"), value) for place in places.strip().split("\n") for value in values]


def test_the_whole_value_goes_and_nothing_else():
    wrong = {
        text: redact(text)
        for place, value in cases(PASSWORD_PLACES, TYPED + GENERATED) + cases(TOKEN_PLACES, GENERATED)
        if redact(text := place.replace("§", value)) != place.replace("ghp_", "").replace("§", REDACTED)
    }
    assert wrong == {}


@pytest.mark.parametrize(
    "text",
    [
        'password = "swordfish"',
        'passphrase = "swordfish battery horse staple"',
        'password = "Secret swordfish 77"',
        "SECRET_KEY=a1&b=swordfish",
        f"TOKEN={'q7Zp-2Lx9' * 500}swordfish",
        "POSTGRES_PASSWORD: swordfish",
        "DB_PASSWORD=swordfish ./run",
        r'password = "a1\"swordfish"',
        'password = "[redacted]$swordfish"',
        "amqp://app:p@swordfish@queue/",
        "amqp://app:a/b+swordfish@queue/",
    ],
)
def test_a_password_need_not_look_like_one(text):
    assert "swordfish" not in redact(text)


@pytest.mark.parametrize("layout", ["{}\n", "+{}\n", "-    {}\n", '  "{}\\n" +\n', "{}\\n", "#7 0.41 {}\n"])
@pytest.mark.parametrize("part", [slice(None), slice(2, 4), slice(3, None), slice(None, 3), slice(2, 3)])
def test_no_line_of_a_private_key_survives_wherever_the_text_starts(layout, part):
    body = textwrap.wrap(base64.b64encode(random.Random(1).randbytes(220)).decode(), 64)
    lines = ["-----BEGIN EC PRIVATE KEY-----", *body, "-----END EC PRIVATE KEY-----"][part]
    text = "".join(map(layout.format, lines))
    assert [line for line in body if line[1:12] in redact(text)] == []
    assert redact(text).count("\n") == text.count("\n")


ORDINARY = r"""
token = settings.api_token
apiKey: process.env.K8S_API_KEY
secret = sha256_digest(data)
password = os.environ["DB_PASSWORD"]
password = getpass("Password: ")
password = form.get("password1")
connect(user=user, password=db_password)
self.password = password2
password: SecretStr
password: string;
password: Optional[str] = None
password: ${{ secrets.DB_PASSWORD }}
PASSWORD=$DB_PASSWORD
PASSWORD=$(cat /run/secrets/db)
password = "{password}"
api_key = "<your key>"
API_KEY = "your-api-key"
PASSWORD_ENV = "DB_PASSWORD"
password: ********
url = "?password=" + given + "&user=" + name
fields = ["password", "email"]
"password": "Password for the web interface"
postgres://user:password@host/db
postgres://app:${PASSWORD}@host/db
http://localhost:8080/@scope/name
password = "[^"]+"
password = "$VALUE"
password = "$$$PARTS"
private_key = "~/.ssh/id_ed25519"
token = "identifier"
max_tokens = 100000
key = "<C-x><C-o>"
cache_key = "build-v2-linux-x86_64"
PWD=/home/runner/work/shop2
--- PASS: TestSum64Bytes (0.01s)
Use --password instead of a prompt
The token is base64-encoded, and the password must be long.
rev = "0c1d9e8f7a6b5c4d3e2f1a0b9c8d7e6f0c1d9e8f"
integrity sha512-q7Zp2Lx9q7Zp2Lx9q7Zp2Lx9q7Zp2Lx9q7Zp2Lx9==
src/main/java/com/example/Shop/OrderServiceImplementation/Version2
if pem.startswith("-----BEGIN PRIVATE KEY-----"): return loadPrivateKeyFromText(pem)
mysql -u root -p shop
"""


def test_code_and_placeholders_are_left_alone():
    assert [redact(line) for line in ORDINARY.split("\n") if redact(line) != line] == []


PIECES = ["password", "KEY", "=", ": ", '"', "'", " ", "\n", "://", "@", ";", ")", "İ", *TYPED, *GENERATED]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_lines_stay_lines(text):
    assert redact(text).count("\n") == text.count("\n")


def test_redacting_again_changes_nothing():
    once = [place.replace("§", REDACTED) for place, _ in cases(PASSWORD_PLACES, [""])]
    assert [redact(text) for text in once] == once
