"""Credentials are refused, and what only looks like one is not."""

import pytest
from support import exported, raises, run

# Assembled here, so that no scanner takes this file for a leak.
SECRETS = [
    "-----BEGIN OPENSSH " + "PRIVATE KEY-----\nb3BlbnNzaA",
    "AKIA" + "Q7" * 8,
    "ghp_" + "aB3" * 12,
    "token=xoxb-" + "1234567890-abcdefABCDEF",
    "sk-ant-" + "api03-" + "xY9_" * 10,
    "sk_live_" + "aB3" * 8,
    "eyJ" + "hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0xx." + "aB3" * 9,
    "postgres://app:" + "hunter2@db.example/app",
    "smtp://bob@example.com:" + "Hunter2xy@mail.example",
    "postgres://app:" + "$ecr3t#P/w9@db.example/x",
    "redis://:" + "s3cret@localhost:6379",
]


@pytest.mark.parametrize("secret", SECRETS, ids=range(len(SECRETS)))
def test_a_credential_is_refused_without_being_echoed(client, secret):
    refusal = client.refusal("remember", text=f"Use {secret} in staging.")
    assert refusal.startswith("[looks_like_secret]")
    assert secret[-12:] not in refusal
    assert client.texts("list_recent") == []


@pytest.mark.parametrize(
    "text",
    [
        "Fixed in " + "9f86d081884c7d65" * 4,
        "Tenant 123e4567-e89b-12d3-a456-426614174000",
        "Read GITHUB_TOKEN and AWS_SECRET_ACCESS_KEY; tokens start with ghp_ or sk-ant-",
        "postgres://app:${DB_PASSWORD}@db/app, amqp://u:<password>@mq, https://u:****@host, x://u:PASSWORD@h",
        "ssh://git@example.com:22/repo and http://localhost:8080/@me and https://example.com:443?to=a@example.com",
        "docker://node:20@sha256:abcdef0123, http://[::1]:80/@me, ssh://git@example.com:team/app@v1 x://u:$PG_PW@h",
        "-----BEGIN PUBLIC KEY----- is fine, as is task-runner-configuration-for-the-nightly-builds",
    ],
)
def test_hashes_names_and_placeholders_pass(service, text):
    assert service.remember(text) == 1


def test_secrets_can_be_allowed_and_restoring_them_is_never_blocked(service, tmp_path):
    with raises("looks_like_secret"):
        service.remember("in a tag", tags=[SECRETS[2]])
    run("remember", SECRETS[2], MINI_TARS_ALLOW_SECRETS="1")
    for name, flags in (("b.db", []), ("c.db", ["--merge"])):
        run("import", "-", "--db", tmp_path / name, *flags, stdin=run("export", "-").stdout)
        assert exported("--db", tmp_path / name)["facts"][0]["text"] == SECRETS[2]


@pytest.mark.parametrize(
    "text",
    [
        "amqp://guest:guest@localhost",
        "postgres://postgres:postgres@127.0.0.1:5432/app.",
        "redis://app:app@[::1]:6379",
        "mysql://user:password@host/db",
        "postgres://usuario:sua_senha@db.example.com/app",
        "Set it to sk-" + "x" * 40,
        "ghp_" + "X" * 36,
        "sk-ant-api03-" + "x" * 30,
        "AKIA" + "X" * 16,
        "-----BEGIN PRIVATE" + " KEY-----\nxxxx\n-----END PRIVATE KEY-----",
    ],
)
def test_stock_logins_on_loopback_and_crossed_out_keys_pass(service, text):
    assert service.remember(text) == 1


@pytest.mark.parametrize(
    "text",
    [
        "amqp://guest:guest@" + "broker.example.com",
        "amqp://guest:guest@" + "localhost.example.com",
        "postgres://app:Tr0ub4dor@" + "localhost",
        "mysql://user:password@host and mysql://user:Tr0ub4dor@" + "host",
        "ghp_" + "x" * 36 + " ghp_" + "aB3d" * 9,
        "ghp_" + "x" * 20 + "aB3d" * 4,
    ],
)
def test_a_real_credential_beside_or_like_those_is_still_refused(service, text):
    with raises("looks_like_secret"):
        service.remember(text)
