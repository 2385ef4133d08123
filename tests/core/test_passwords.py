"""No address shows its password, however it was typed."""

from pathlib import PurePosixPath, PureWindowsPath

import pytest

from rulecut.core.passwords import holds_password, redacted

FORMS = [
    "postgresql://me:{}@db:5432/shop",
    "postgresql://me@azure:{}@db/shop",
    "postgresql://:{}@db/shop",
    "postgres:/me:{}@db/shop",
    "postgres//me:{}@db/shop",
    "jdbc:mysql://me:{}@db/shop",
    "s3://KEY:{}@lake/people",
]
ONE_WORD = [
    "me:{}@db/shop",
    "postgresql:me:{}@db",
    "mysql;//me:{}@db",
    "mysql://me:{}/shop",
    "mysql://db/shop?user=me&password={}&ssl-mode=REQUIRED",
    "mysql://db/shop?pasword={}",
    "host=db password={} user=me",
    "host=db password='a {}' user=me",
    "Server=db;Pwd={};Uid=me",
    "https://lake/t.csv?X-Amz-Signature={}",
]


@pytest.mark.parametrize("password", ["QQ", "Q@Q", "Q/Q", "12/QQ", "Q:Q#Q?Q=Q", "Q Q", "Q@Q Q"])
def test_a_password_is_hidden_in_a_sentence_and_after_it_was_taken_for_a_path(password):
    for url in (form.format(password) for form in FORMS):
        texts = [url, f"/home/{PurePosixPath(url)}"] + [PureWindowsPath(url)] * ("://" in url)
        for text in texts[: 1 if " " in password and ":/" not in url else None]:
            shown = redacted(f"Cannot open '{text}': no such file.")
            assert "Q" not in shown and shown.endswith("no such file."), url


@pytest.mark.parametrize("form", ONE_WORD)
def test_other_ways_to_write_one(form):
    assert "ZZ" not in redacted(form.format("ZZ&ZZ")) and holds_password(form.format("ZZ"))


@pytest.mark.parametrize(
    "text",
    [
        "postgresql://me@db:5432/shop?sslmode=require&passfile=/x: lost, says a@b.example",
        "postgresql://one:5432,two:5433/shop",
        "postgresql://me@[::1]:5432/shop",
        "sqlite:///C:/data/shop.db",
        "s3://lake: 'a@b.example' is not a number at 09:30.",
        r"C:\Users\a@b\shop.csv",
        "--kind token=nominal",
    ],
)
def test_other_text_stays(text):
    assert redacted(text) == text
