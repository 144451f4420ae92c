from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from serve.live import SECRET

from falsetrail import FalsetrailError
from falsetrail.serve import tokens
from falsetrail.serve.tokens import Sealer

SEALER = Sealer(SECRET)


@pytest.fixture(autouse=True, scope="module")
def a_second_before_they_expire():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tokens, "time", SimpleNamespace(time=lambda: 9))
        yield


@given(st.binary(max_size=99), st.integers(1, 9))
def test_data_comes_back_and_its_length_does_not_show(part, repeats):
    data = part * repeats + b"."
    token = SEALER.seal("name", data, 128, expires=10)
    assert len(token) == 200 and SEALER.open("name", token) == data


def test_what_does_not_fit_is_not_sealed():
    assert SEALER.seal("name", bytes(range(1, 200)), 100, expires=10) is None


def test_no_other_text_opens():
    token = SEALER.seal("name", b"data", 20, expires=10)
    changed = [token[:at] + c + token[at + 1 :] for at in range(len(token)) for c in "AB_.é"]
    for other in {*changed, token[:-1], token + "A", token + "=", "", "AAAA", "\0"} - {token}:
        assert SEALER.open("name", other) is None
    assert SEALER.open("another name", token) is None
    assert SEALER.open("name", SEALER.seal("name", b"data", 20, expires=9)) is None


def test_a_token_of_format_1_still_opens():
    assert (
        SEALER.open("name", "OBYlBGa5ZWub99uMZQ30AYJITCx-LAbKJ5sBQrXN6W88ri_SOTojFAkT") == b"data"
    )


def test_secrets_rotate():
    new = SECRET.upper()
    both, of_the_old = Sealer([new, SECRET]), SEALER.seal("name", b"data", 20, 10)
    assert both.open("name", of_the_old) == b"data"
    assert Sealer(new).open("name", of_the_old) is None
    assert Sealer(new.encode()).open("name", both.seal("name", b"data", 20, 10)) == b"data"


@pytest.mark.parametrize("secret", ["x" * 31, " " * 40, None, [], [SECRET, "hunter2"], 10**40])
def test_a_short_secret_is_refused_and_not_shown(secret):
    with pytest.raises(FalsetrailError, match="at least 32 characters") as refusal:
        Sealer(secret)
    assert "hunter2" not in str(refusal.value)
