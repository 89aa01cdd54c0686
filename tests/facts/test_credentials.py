"""Credentials as people write them are refused, and talk about credentials is stored."""

import json

import pytest
from support import raises, run

VALUE = "Tr0ub4dor3xQ9"
KEY = "q7Zk2Lm9Xv4Rb8Nc1Tp6Yw3H"
TOKEN = "ghp" + "_" + "a1B2c3" * 6

REFUSED = [
    f"| Password | {VALUE} |",
    f"> | **Senha do banco** | `{VALUE}`",
    f"| Host | Password | Port |\r\n|---|---|---|\r\n| a | none | 1 |\r\n| b \\| c | {VALUE} | 2 |",
    f"Host | Password\n--- | :-:\na | {VALUE}",
    f"> Setting | Value\r\n> --|--\r\n> Senha | {VALUE}",
    f"Host | Password\n-|-\n| a | {VALUE} |",
    f"|Service|API key|\n|-|-|\n|Maps|{KEY}|",
    f"The staging password was changed to {VALUE}.",
    f"Staging login is admin / {VALUE}",
    "Test creds: qa@example.com / Winter2024!",
    "A senha do admin é 84736251",
    f"DB_PASSWORD={VALUE}",
    f"export PGPASSWORD='{VALUE}'",
    "DB_PASSWORD=swordfish",
    f"AWS_SECRET_ACCESS_KEY={KEY}/K7MDENG+bPx",
    f"STRIPE_API_KEY = {KEY}",
    f'{{"clientSecret": "{KEY}"}}',
    f"password: {VALUE}",
    f"**Password:** {VALUE}",
    f'curl -H "Authorization: Bearer {KEY}" https://example.com',
    "Authorization: Basic YW5hOmh1bnRlcjI5OQ==",
    f"X-Api-Key: {KEY}",
    f"https://example.com/hook?token={KEY}&page=2",
    f"Server=db;User Id=app;Password={VALUE};Encrypt=true",
    f"AccountName=kiln;AccountKey={KEY}==;",
    f"host=db user=app password={VALUE}",
    f"mysql -u root -p{VALUE} shop",
    f"deploy --password {VALUE}",
    f"deploy --token={KEY}",
    f"curl -u ana:{VALUE} https://example.com",
    f"redis-cli -h cache -a {VALUE}",
    "CREATE USER app WITH PASSWORD 'swordfish'",
    f"The password is {VALUE}.",
    "The wifi password is hunter2",
    f"The password for the staging database is `{VALUE}`.",
    'The admin password is "correct horse battery staple".',
    "We changed the password to Summer2026!",
    f"Log in as ana with password {VALUE}",
    f"Use {VALUE} as the password.",
    f"The API key is {KEY}",
    f"A senha do banco de homologação é {VALUE}.",
    "senha: mudar@123",
    f"Entre com a senha {VALUE}",
    f"A chave de API do gateway é {KEY}",
    f"O token de acesso agora é {KEY}",
    "postgres://app:one,two9@db.example.com/shop",
    f"https://example.com/?auth=Bearer%20{TOKEN}",
    rf"first line\n{TOKEN}",
]
STORED = [
    "echo $PASSWORD | md5sum",
    f"Host | Password\n-|-\n{VALUE} | in the safe\n\necho $PASSWORD | {VALUE}",
    "| Variable | Meaning |\n|---|---|\n| `DB_PASSWORD` | Required; see the vault |",
    f"| Host | Password |\n|---|---|\n| {VALUE} | ${{DB_PASSWORD}} |\n\n| Build | Id |\n|-|-|\n| a | {VALUE} |",
    "Login is email / password, with no SSO.",
    "Hash each password 600000 times.",
    "DB_PASSWORD is set by the platform.",
    "DB_PASSWORD=",
    "DB_PASSWORD=$DB_PASSWORD",
    "DB_PASSWORD=${POSTGRES_PASSWORD}",
    "password=<your password>",
    "API_KEY=your-api-key-here",
    "PASSWORD=********",
    "POSTGRES_PASSWORD=postgres in the local compose file",
    "token_limit=8000",
    "max_token=200000000",
    "PASSWORD_MIN_LENGTH=12",
    "connect(password=db_password, token=settings.api_token)",
    'password = os.environ["DB_PASSWORD"]',
    "token: process.env.GITHUB_TOKEN",
    "password: string",
    "Send Authorization: Bearer <token> on each call.",
    "Use Bearer authentication, never Basic.",
    "The password is in the vault.",
    "The password is stored in 1Password, under Staging2.",
    "The password is bcrypt-hashed, and the token is HS256-signed.",
    "The token is base64url, and the password is argon2id.",
    "The secret is prod/payments/stripe-v2 in Secrets Manager.",
    "The API key is STRIPE_V2_KEY in the environment.",
    "password: op://Private/db2/password",
    "The design token is --color-gray-500.",
    "A senha é obrigatória, e fica no cofre.",
    "A chave primária é customer_id2024.",
    "mysql -u root -p shop, and mysql -P3306",
    "docker run -p 8080:80 --secret id=npmrc",
    "Tests pass: 1234 in 20s",
    "mongodb://one:27017,two:27017/shop is owned by ops@example.com",
]


@pytest.mark.parametrize("text", REFUSED)
def test_a_credential_is_refused(service, text):
    with raises("looks_like_secret"):
        service.remember(text)


@pytest.mark.parametrize("text", STORED)
def test_talk_about_one_is_stored(service, text):
    assert service.remember(text) == 1


def test_an_old_fact_with_one_stays_and_review_lists_it_without_the_value():
    run("remember", f"The password is {VALUE}.", MINI_TARS_ALLOW_SECRETS="1")
    assert VALUE in run("search", "password").out
    said = run("review", "--json").out
    [item] = json.loads(said)["items"]
    assert (item["reason"], item["commands"]) == ("secret", ["mini-tars forget 1"])
    assert item["facts"][0]["data"]["text"] == "The password is ***." and VALUE not in said


def test_review_masks_only_the_value_in_a_table():
    run("remember", f"| User | Password |\n|-|-|\n| ana | {VALUE} |", MINI_TARS_ALLOW_SECRETS="1")
    [item] = json.loads(run("review", "--json").out)["items"]
    assert item["facts"][0]["data"]["text"].endswith("| ana | *** |")
