"""What providers' headers, errors and token counts mean."""

import time
from email.utils import formatdate

import pytest

from falsetrail.bench.models import chat
from falsetrail.bench.models.endpoint import _asked_pause


def test_a_pause_is_read_in_each_form():
    assert _asked_pause({"retry-after": "7"}) == 7
    assert _asked_pause({"retry-after": "7", "retry-after-ms": "250"}) == 0.25
    assert 20 < _asked_pause({"retry-after": formatdate(time.time() + 30, usegmt=True)}) <= 30
    assert not _asked_pause({"retry-after": "soon"}) > 0


@pytest.mark.parametrize(
    ("error", "meaning"),
    [
        ({"message": "Unknown name 'safety_settings': cannot find field"}, "error"),
        ({"message": "safety_identifier is too short"}, "error"),
        ({"message": "Your request was rejected by our safety system"}, "refusal"),
        ({"message": "No.", "code": "content_filter"}, "refusal"),
    ],
)
def test_only_a_blocked_prompt_is_a_refusal(error, meaning):
    assert chat.read_error(400, {"error": error}).completion.stop_reason == meaning


@pytest.mark.parametrize(
    ("status", "message", "meaning"),
    [
        (429, "Too many tokens per minute", "error"),
        (504, "The upstream server took too long", "error"),
        (400, "The prompt is too long", "length"),
    ],
)
def test_a_fault_that_passes_is_no_cut(status, message, meaning):
    reply = chat.read_error(status, {"error": {"message": message}})
    assert reply.completion.stop_reason == meaning


def test_only_too_few_tokens_show_that_a_server_cut_the_prompt():
    long_numbers = "1234567 " * 900
    assert chat.was_cut(long_numbers, 2048 // 2 + 2)
    assert not chat.was_cut(long_numbers, 2700)
    assert not chat.was_cut("archivist " * 1000, 1024)
