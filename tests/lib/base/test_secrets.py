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


@pytest.mark.parametrize(
    "text",
    [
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
