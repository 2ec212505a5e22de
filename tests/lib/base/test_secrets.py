import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlib.base.secrets import redact
from memlib.base.text import MARKER


def fake(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length - 2)) + "7Q"


PEM = "-----BEGIN RSA PRIVATE" + " KEY-----"


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("use {} for uploads", "AKI" + "A" + fake(16, string.ascii_uppercase)),
        ("token {}.", "gh" + "p_" + fake(36)),
        ("({})", "github" + "_pat_" + fake(60)),
        ("key: {}", "sk-" + "ant-api03-" + fake(80)),
        ("{}", "sk-" + fake(48)),
        ("{}", "sk_" + "live_" + fake(24)),
        ("{}", "xox" + "b-123456789012-" + fake(24)),
        ("{}", "AI" + "za" + fake(35)),
        ("cookie {}", ".".join(["ey" + "J" + fake(20), "ey" + "J" + fake(30), fake(43)])),
        ("export STRIPE_SECRET_KEY={}", fake(24)),
        ("export SERVICE_TOKEN={}", "onlylowercaseletters"),
        ("aws_secret_access_key = {}", fake(38) + "/+"),
        ('{{"apiKey": "{}"}}', fake(32)),
        ('{{\\"client_secret\\": \\"{}\\"}}', fake(32)),
        ("the API key is {}", fake(32, "0123456789abcdef")),
        ("GET /v1?access_token={}&page=2", fake(30)),
        ("DB_PASSWORD={}", "letmein"),
        ("password: {}", "hunter2x"),
        ("password = '{}'", "correct horse battery"),
        ("Authorization: Bearer {}", fake(40)),
        ("postgres://app:{}@db.example.com:5432/shop", "plainword"),
        ("redis://:{}@cache.example.com", "p@ss/w0rd"),
        ("https://{}@git.example.com/a/b.git", fake(40)),
        (PEM + "\n{}\n-----END RSA PRIVATE KEY-----\nthat is all", fake(64) + "\n" + fake(30)),
        (PEM + "\n{}", fake(64)),
    ],
)
def test_a_secret_is_replaced_by_a_marker(template, secret):
    text, found = redact(template.format(secret))
    assert found
    assert MARKER in text
    assert secret[:6] not in text
    assert secret[-6:] not in text
    assert redact(text) == (text, [])


PASSWORD_FORMS = r"""
mysql -u root -p@@ shop
mysqldump -h db -uapp -p'@@' shop > out.sql
docker exec db mariadb -uroot -p@@ -e "select 1"
sshpass -p @@ ssh deploy@host
curl -s -u admin:@@ https://example.com/api
curl -X POST https://example.com --user "admin:@@"
http -a admin:@@ example.com
wget --user=me --password=@@ ftp://example.com/a
psql "host=db user=app password=@@ dbname=shop"
PGPASSWORD=@@ psql -h db
tool sync --db-password @@ --verbose
docker login -u me -p @@ registry.example.com
echo '@@' | docker login -u me --password-stdin
echo @@ | sudo -S apt update
echo "deploy:@@" | chpasswd
redis-cli -h cache -a @@ ping
mongosh -u admin -p @@ --host db
sqlcmd -S db -U sa -P '@@'
sqlplus scott/@@@orcl
ldapsearch -x -D cn=admin -w @@ -b dc=example
zip -P @@ out.zip a
7z a -p@@ out.7z a
openssl pkcs12 -export -passout pass:@@
keytool -list -storepass @@ -keystore a.jks
htpasswd -bc .htpasswd admin @@
snmpwalk -v3 -l authPriv -A @@ host
connect with password=@@ and retry
     3→  password: @@
+  password: @@
config.yml:3:  password: @@
DB_SENHA=@@
kennwort = "@@"
smbclient //host/share -U me%@@
java -Ddb.password=@@ -jar app.jar
kubectl create secret generic db --from-literal=password=@@
docker run -e MYSQL_ROOT_PASSWORD=@@ mysql
$p = ConvertTo-SecureString "@@" -AsPlainText -Force
$env:DB_PASSWORD = "@@"
set -x DB_PASSWORD @@
ENV DB_PASSWORD @@
DB_PASS=@@
MYSQL_PWD=@@
SMTP_PASSWORD_PROD="@@"
JWT_SECRET=@@
DB_PASSWORD=${DB_PASSWORD:-@@}
  POSTGRES_PASSWORD: @@
  password: @@
- name: DB_PASSWORD⏎  value: "@@"
spring.datasource.password=@@
password = @@
requirepass @@
machine example.com login me password @@
db:5432:shop:app:@@
<password>@@</password>
<add key="DbPassword" value="@@" />
Server=db;User Id=sa;Password=@@;Encrypt=true
Driver=x;Uid=sa;Pwd=@@;
app:@@@tcp(db:3306)/shop
jdbc:mysql://db/shop?user=app&password=@@&ssl=true
CREATE USER app WITH PASSWORD '@@';
ALTER USER 'app'@'%' IDENTIFIED BY '@@';
password: str = "@@"
const PASSWORD: &str = "@@";
var dbPassword string = "@@"
password := "@@"
char password[] = "@@";
#define WIFI_PASSWORD "@@"
private static final String DB_PASSWORD = "@@";
define('DB_PASSWORD', '@@');
'password' => '@@',
config["password"] = "@@"
db_password <- "@@"
{"user": "app", "passwd": "@@"}
{\"password\": \"@@\"}
connect(host="db", password="@@")
requests.get(url, auth=("me", "@@"))
new NetworkCredential("me", "@@")
""".strip().split("\n")
CHOSEN_FORMS = """
the password is @@.
The password for the staging database is @@, by the way
I changed the password to @@ yesterday
use password @@ to get in
use @@ as the password
PASS=@@
PASSWORD_ADMIN=@@
redis-cli AUTH @@
**Password:** `@@`
user: admin, pass: @@
log in with admin / @@
login: admin:@@
my passphrase is "@@"
source.setPassword("@@");
os.getenv("DB_PASSWORD", "@@")
process.env.DB_PASSWORD || '@@'
the password is @@…
postgres://app:@@…
password：@@
Das Passwort lautet @@.
la contraseña de la base es @@
a senha é @@
le mot de passe : @@
wachtwoord: @@
Пароль от базы: @@
数据库密码是@@，别忘了
パスワードは@@です
비밀번호: @@
""".strip().split("\n")
KEY_FORMS = """
curl -H "X-Api-Key: @@" example.com
curl -H 'PRIVATE-TOKEN: @@' example.com
Authorization: @@
Authorization: Token @@
headers = {"Authorization": "ApiKey @@"}
req.Header.Set("X-Auth-Token", "@@")
Ocp-Apim-Subscription-Key: @@
Cookie: theme=dark; sid=@@; lang=en
Set-Cookie: id=@@; Path=/; HttpOnly
curl -b "user=@@" example.com
PHPSESSID=@@
https://example.com/maps?key=@@&q=x
https://example.com/blob?sv=2024&sig=@@
deploy --token @@
deploy --api-key=@@
aws configure set aws_secret_access_key @@
gh secret set DEPLOY --body @@
//registry.example.com/:_authToken=@@
{"auths": {"example.com": {"auth": "@@"}}}
STRIPE_KEY=@@
TOKEN_GITHUB=@@
gh auth login --with-token <<< @@
GITHUB_PAT=@@
secret_key_base: @@
client-key-data: @@
AccountName=a;AccountKey=@@;EndpointSuffix=b
const apiKey = `@@`;
<key>ApiKey</key>⏎<string>@@</string>
here is my API key: @@
use the token @@ for now
The client secret is @@
key = "@@"
RESET_TOKEN=@@
PROJECT_TOKEN=@@
AZURE_STORAGE_KEY=@@
API_KEY=@@…
""".strip().split("\n")
HEX = "0123456789abcdef"


@pytest.mark.parametrize(
    ("forms", "secret"),
    [
        (PASSWORD_FORMS, "swordfish"),
        *(
            (PASSWORD_FORMS + CHOSEN_FORMS, each)
            for each in ("hunter2x", "Tr0ub4dor!x", "Winter-2031", fake(20))
        ),
        *((KEY_FORMS, each) for each in (fake(24), fake(40), fake(32, HEX)[:-1] + "c", fake(33).lower())),
    ],
)
def test_only_the_secret_goes_from_each_ordinary_form(forms, secret):
    forms = [form.replace("⏎", "\n") for form in forms]
    got = [redact(form.replace("@@", secret, 1))[0] for form in forms]
    assert [
        text for text, form in zip(got, forms, strict=True) if text != form.replace("@@", MARKER, 1)
    ] == []


@pytest.mark.parametrize(
    "prefix", ["gsk_", "xai-", "hvs.", "dckr_pat_", "sbp_", "tskey-auth-", "123456789:AA"]
)
def test_a_services_key_needs_no_name(prefix):
    assert redact(f"try {prefix}{fake(33)} there")[0] == f"try {MARKER} there"


@pytest.mark.parametrize("start", ["$", "/", "ab&", "%", "a(", "b,", "c;", "D."])
@pytest.mark.parametrize("form", ["DB_PASSWORD={}", "DB_PASSWORD='{}'", 'password: "{}"'])
def test_a_generated_password_may_hold_any_sign(form, start):
    assert redact(form.format(start + fake(20)))[0] == form.format(MARKER)


@pytest.mark.parametrize(
    ("forms", "secrets"),
    [
        (["use {} now"], [start + "a" * 48 for start in ("hf_", "npm_", "pypi-", "ntn_", "lin_api_")]),
        (
            ["api_key: {}", 'token = "{}"', "my token is {}", "a note (token={})", "Authorization: Basic {}"],
            ["supersecret123", "a1" * 12, "mysecretkey1"],
        ),
        (["Authorization: token {}", "https://{}@example.com/a"], ["a" * 32, "deadbeef" * 4]),
        (["API_KEY={}", "Bearer {}"], ["v1." + fake(30)]),
        (["password: {}", "the password is {}", 'password = "{}"'], ["hunter2.x", "пароль123"]),
        (
            ["key = {}", '"key": "{}"', "the key is {}", 'key = bytes.fromhex("{}")'],
            [fake(n, HEX)[:-1] + "c" for n in (32, 40, 64)],
        ),
        (
            ["PIN: {}", "SIM_PIN={}", 'pinCode = "{}"', "the PIN for the door is {}.", "unlock --pin {}"],
            ["4821", "048213"],
        ),
        (["Deploy with {}…"], ["gh" + "p_" + fake(12), "sk-" + "ant-api03-" + fake(12)]),
    ],
)
def test_a_secret_need_not_be_random_long_or_whole(forms, secrets):
    for form in forms:
        assert [redact(form.format(each))[0] for each in secrets] == [form.format(MARKER)] * len(secrets)


def test_a_key_of_many_lines_can_leave_them_in_place():
    text = f"a\n{PEM}\n{fake(64)}\n-----END RSA PRIVATE KEY-----\nb"
    assert redact(text, keep_lines=True)[0] == f"a\n{MARKER}\n\n\nb"


@pytest.mark.parametrize(
    "text",
    [
        "The password is bcrypt2-hashed",
        "The token is SHA256-hashed, and the API key is AES256-encrypted",
        "Call User(password=hashed) to make one",
        '"forgotPassword": "Forgot your password?"',
        '"password": "Mot de passe"',
        "const token = oauth2Token;",
        "self.password = password2",
        "    password: SecretStr",
        "mkdir -p build && docker run -p 8080:80 -u 1000:1000 mysql",
        "mysql -u root -p shop",
        "Pass the --password flag to log in",
        "--- PASS: TestLogin2 (0.01s)",
        "session_id=123e4567-e89b-12d3-a456-426614174000",
        'fields = ["password", "password2x", "email"]',
        "PWD=/home/dev/app2",
        "LED_PIN = 13, and pin: 2024.1.0",
        "we pin 2024 builds",
        "the cache key is " + "ab12cd34" * 4,
        "page_token=" + "ab12cd34" * 4,
        "Authorization: Basic authentication is off",
        "Das Passwort ist zu kurz",
        'senha = request.form["senha1"]',
        "密码是必填项",
        "#define SET_PASSWORD 0xF1",
        "user_pass = '%s:%s' % (user, word)",
        "fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "request 123e4567-e89b-12d3-a456-426614174000 failed",
        "idempotency_key: 123e4567-e89b-12d3-a456-426614174000",
        "sha256:" + "ab12" * 16,
        "The password is hashed with argon2",
        "password: required, at least 12 characters",
        "Set API_KEY=$SHOP_API_KEY or TOKEN=<your token>",
        "postgres://app:${DB_PASSWORD}@db/shop",
        "token = request.headers.get('x-token')",
        "password=settings.db_password",
        "connect(user=user, password=password)",
        "max_tokens=4096 and cache_key=user_profile_v2",
        "see http://localhost:8080/users/@me and git@example.com:a/b.git",
        "the task-management-service-configuration uses sk-learn",
        "The secret is stored in vault, and the token is refreshed hourly",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == (text, [])


@given(
    st.lists(st.sampled_from(["password", "=", "://", ":", "@", "token", " ", "a1", '"', PEM, "\n"])).map(
        "".join
    )
)
def test_text_changes_only_when_a_secret_is_reported(text):
    cleaned, found = redact(text)
    assert (cleaned != text) == bool(found)
