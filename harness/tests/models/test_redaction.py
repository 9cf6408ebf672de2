import random
import string

import pytest

from tecpatl.models.redaction import quote, redact


@pytest.mark.parametrize(
    ("words", "clean"),
    [
        ("Incorrect key: sk-proj-****abcd.", "Incorrect key: [key]."),
        ("sent Bearer abcdefgh12345", "sent Bearer [key]"),
        ("at https://me:pw@host.invalid/v1?key=abc, again", "at [address], again"),
        ("for org-AbCdEf0123456789 (me@example.org)", "for [account] ([account])"),
        ("open /home/me/.ollama/models: denied", "open [path]: denied"),
        ("openai/meta/llama-3 allows 30/60 a minute", "openai/meta/llama-3 allows 30/60 a minute"),
    ],
)
def test_what_is_private_goes_and_the_rest_stays(words, clean):
    assert redact(words) == clean


def test_no_part_of_a_key_survives_wherever_it_stands(monkeypatch):
    rng = random.Random(1)
    for _ in range(200):
        key = "".join(rng.choices(string.ascii_uppercase + "-_.+=", k=rng.randint(12, 60)))
        monkeypatch.setenv("SOME_PROVIDER_TOKEN", key + "\n")
        before, after = ("".join(rng.choices('ab "\n:=', k=rng.randint(0, 400))) for _ in "12")
        line = quote(before + key + after)
        assert not set(line) & set(string.ascii_uppercase)
        assert len(line) <= 300


def test_a_providers_words_cannot_drive_the_terminal():
    assert quote("a\x1b[2Jb\r\n::error::c\u202e\ud800") == "a [2Jb ::error::c"
