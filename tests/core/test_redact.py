"""Secrets go, and talk about secrets stays. The values here are made up."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from parley import redact

RANDOM = "q7Zx9Qw8Er7Ty6Ui5Op4As3Df2Gh1Jk0LmNb"
PREFIXES = ("sk-ant-api03-", "sk-proj-", "sk-", "ghp_", "github_pat_", "glpat-", "xoxb-", "AIza", "npm_", "sk_live_")
PEM = f"-----BEGIN RSA PRIVATE KEY-----\n{RANDOM}\n{RANDOM}\n"
PLACES = [
    *(f"use {prefix}@ now" for prefix in PREFIXES),
    "密钥是@，请保密",
    "export AWS_SECRET_ACCESS_KEY=@",
    "STRIPE_KEY = '@'",
    '{"apiKey": "@", "next": 1}',
    "**Token**: @",
    "auth_token: @",
    "API_TOKEN_PROD=@",
    "my api key is @",
    "curl -H 'Authorization: Bearer @' localhost",
    "curl -u admin:@ localhost",
    "postgres://app:@" + "\0db/main",
    "mysql -u root -p@ shop",
    "login --password @",
    "GET /feed?access_token=@&page=2",
    "Cookie: session=@",
    "aws configure set aws_secret_access_key @",
    "ENV API_TOKEN @",
    "here is my api key @.",
    "machine example.invalid login app password @",
    "docker login -u app -p @",
    "CREATE USER app WITH PASSWORD '@';",
    "<dbPassword>@</dbPassword>",
    "Server=db;Uid=app;Pwd=@;",
    '{"auth": "@"}',
    "client-key-data: @",
    "- name: DB_PASSWORD\n  value: @",
    'api_key: str = "@"',
    'api_key: str | None = "@"',
    'const password: string = "@";',
    'var apiToken string = "@"',
    'os.environ["API_KEY"] = "@"',
    "os.getenv('DB_PASSWORD', '@')",
    "os.getenv('DB_PASSWORD') or '@'",
    "process.env.API_TOKEN || '@'",
    "define('DB_PASSWORD', '@');",
    "ALTER USER app PASSWORD '@';",
    "postgres://app:ab/@" + "\0db/main",
    "aws configure set aws_secret_access_key wJalrXUtnFEMIKMDENGbPxRfi@",
    "redis-cli -h cache -a @ ping",
    "sqlcmd -S db -U sa -P @",
    "mongosh -u app -p @",
    "deploy --client-secret @",
    "gh secret set DEPLOY_TOKEN --body @",
    "| DB_PASSWORD | @ |",
    "the password for the staging db is @",
    "bot 123456789:AA@",
    "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.@",
    PEM,
    PEM + "-----END RSA PRIVATE KEY-----",
]


@pytest.mark.parametrize("place", PLACES)
def test_a_secret_is_removed_as_typed_and_inside_json(place):
    text = place.replace("@", RANDOM).replace("\0", "@")
    for form in (text, json.dumps({"command": f"first\n{text}"}, ensure_ascii=False)):
        hidden = redact.secrets(form)
        assert RANDOM[-8:] not in hidden
        assert redact.secrets(hidden) == hidden


@pytest.mark.parametrize(
    ("text", "hidden"),
    [
        ("DB_PASSWORD=swordfish make", "DB_PASSWORD=[REDACTED] make"),
        ("password=Tr0ub(4dor", "password=[REDACTED]"),
        ("PASSWORD=a,b&c9 make", "PASSWORD=[REDACTED] make"),
        ("password: swordfish\nuser: app", "password: [REDACTED]\nuser: app"),
        ("password = swordfish", "password = [REDACTED]"),
        ("use the password hunter2x.", "use the password [REDACTED]."),
        ('password = "correct horse battery"', 'password = "[REDACTED]"'),
        ("the password is hunter2 for now", "the password is [REDACTED] for now"),
        ("密码：abc123，好吗", "密码：[REDACTED]，好吗"),
        ("id AKIA" + "IOSFODNN7EXAMPLE", "id [REDACTED]"),
    ],
)
def test_short_secrets_go_and_their_surroundings_stay(text, hidden):
    assert redact.secrets(text) == hidden


@pytest.mark.parametrize(
    "text",
    [
        "Token: rotate it weekly. The password is stored hashed, and the secret is out.",
        "max_tokens=4096, sort_key=name, token_count: 12",
        "API_KEY=$API_KEY password=os.environ['X'] token = read_token(path) password: str",
        "the task-board-and-the-risk-register-of-the-project uses sk-learn",
        "commit 3f2a9c1d4e5b6a7f8091a2b3c4d5e6f708192a3b in https://example.invalid:8080/a/b",
        "the password validation in password utils2.py, token authentication and secret rotation2",
        "fields = ['password', 'username']; def login(password: str = None); | Password | What the user types |",
        "the token for a session is rotated; http://example.invalid:8080/@scope/name",
        "Bearer tokens expire; ssh://git@example.invalid/app.git",
        "PWD=/home/user/app PASSWORD_MIN_LENGTH=12 TOKEN_URL=https://example.invalid/v2/token",
    ],
)
def test_ordinary_text_stays(text):
    assert redact.secrets(text) == text


@given(st.integers(0, 300), st.integers(1, 300), st.sampled_from(PLACES))
def test_cutting_never_leaves_part_of_a_secret(padding, most, place):
    text = "word " * (padding // 5) + place.replace("@", RANDOM).replace("\0", "@") + " more" * 99
    assert RANDOM[:4] not in redact.start(text, most)
