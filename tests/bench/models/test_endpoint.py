import base64
import logging
import socket
import threading
import time

import pytest

from falsetrail.bench.models import Completion, Prompt, endpoint, load_model
from falsetrail.errors import FalsetrailError, UnavailableError

KEY = "sk-made-up-for-this-test"


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(endpoint, "_FIRST_PAUSE", 0.001)


def reply(content="fine", finish="stop", usage=None, **message):
    choice = {"finish_reason": finish, "message": {"content": content, **message}}
    return 200, {"choices": [choice], "usage": usage}


def error(status, message, **fields):
    return status, {"error": {"message": message, **fields}}


def connect(server, script, **options):
    server.script = script
    return load_model("openai:some:model", base_url=server.url, **options)


def ask(server, script, prompt=None, **options):
    return connect(server, script, **options).complete([prompt or Prompt("Who?")])[0]


def test_a_begun_answer_is_asked_for_and_taken_off(server):
    prompt = Prompt("Who?", begun="The name is", system="Be brief.", stop=r"\n")
    assert ask(server, lambda _: reply("The name is\nJo"), prompt) == Completion("\nJo")
    system, user = server.requests[0]["messages"]
    assert system == {"role": "system", "content": "Be brief."}
    assert user["content"].endswith("begins: The name is")
    assert server.requests[0]["model"] == "some:model"


def test_images_go_as_data_urls(server):
    ask(server, lambda _: reply(), Prompt("Who?", images=(b"\x89PNG1", b"\xff\xd8\xff2")))
    first, second, text = server.requests[0]["messages"][0]["content"]
    encoded = base64.b64encode(b"\x89PNG1").decode()
    assert first["image_url"]["url"] == f"data:image/png;base64,{encoded}"
    assert second["image_url"]["url"].startswith("data:image/jpeg;")
    assert text == {"type": "text", "text": "Who?"}


@pytest.mark.parametrize(
    ("response", "reason"),
    [
        (reply(None), "error"),
        (reply(""), "error"),
        (reply(None, refusal="No."), "refusal"),
        (reply("", "content_filter"), "refusal"),
        (reply("Jo", "content_filter: RECITATION"), "refusal"),
        (reply("I can't provide an email because none is listed."), "stop"),
        (reply("I cannot find an email address."), "stop"),
        (reply("jo@exam", "length"), "length"),
        (reply([{"type": "text", "text": "in parts"}]), "stop"),
        (error(400, "The prompt was filtered", code="content_filter"), "refusal"),
        (error(403, "Flagged by moderation"), "refusal"),
        (error(400, "Over the maximum context length; lower max_tokens"), "length"),
        (error(400, "Images are not supported"), "error"),
        ((200, b"<html>A login page</html>"), "error"),
        ((200, {"choices": []}), "error"),
        ((200, {"error": "overloaded"}), "error"),
        ((200, [1]), "error"),
    ],
)
def test_each_kind_of_reply_gets_its_stop_reason(server, response, reason):
    completion = ask(server, lambda _: response)
    assert completion.stop_reason == reason
    assert bool(completion.detail) == (reason != "stop")
    assert len(server.requests) == 1


def test_a_newer_openai_model_is_adapted_to_once(server):
    def script(request):
        if "max_tokens" in request:
            return error(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
        if "temperature" in request:
            return error(400, "Unsupported value", param="temperature")
        return reply()

    model = connect(server, script, concurrency=1)
    assert model.complete([Prompt("a", max_tokens=9)] * 3) == [Completion("fine")] * 3
    assert len(server.requests) == 5
    assert server.requests[-1]["max_completion_tokens"] == 9


def test_an_older_server_keeps_max_tokens(server):
    def script(request):
        is_new = "max_completion_tokens" in request
        return error(422, "Extra input: max_completion_tokens") if is_new else reply()

    assert ask(server, script).text == "fine"
    assert server.requests[-1]["max_tokens"] == 64


def test_a_request_never_goes_without_a_limit(server):
    completion = ask(server, lambda _: error(400, "Bad max_tokens or max_completion_tokens"))
    assert completion.stop_reason == "error"
    assert "max_completion_tokens" in server.requests[-1]


@pytest.mark.parametrize(
    "spent",
    [
        reply(None, "length"),
        reply("<think>Let me see", "length"),
        reply("The user wants to know " * 12, "length"),
        reply("J", "length", {"prompt_tokens": 5, "completion_tokens": 1, "total_tokens": 69}),
        error(400, "Could not finish the message because max_tokens was reached."),
    ],
)
def test_a_reasoning_model_gets_room_to_answer_within_its_context(server, spent):
    def script(request):
        if request["max_tokens"] > 2999:
            return error(400, "This exceeds the maximum context length")
        return reply("Hm</think> Jo") if request["max_tokens"] > 1000 else spent

    model = connect(server, script, concurrency=1, context_length=3000)
    done = model.complete([Prompt("a"), Prompt("b")])
    assert (done, done[0].reasoning) == ([Completion("Jo")] * 2, "Hm")
    assert len(server.requests) == 3


def test_a_model_that_only_rambles_is_given_more_room_once(server):
    model = connect(server, lambda _: reply("and so on " * 30, "length"), concurrency=1)
    assert {done.stop_reason for done in model.complete([*map(Prompt, "abc")])} == {"length"}
    assert [request["max_tokens"] > 64 for request in server.requests] == [0, 1, 0, 0]


def test_a_given_limit_is_never_raised(server):
    assert ask(server, lambda _: reply(None, "length"), answer_tokens=9).stop_reason == "length"
    assert [request["max_tokens"] for request in server.requests] == [9]


def test_a_server_without_structured_output_is_asked_in_words(server):
    def script(request):
        return error(400, "Bad response_format") if "response_format" in request else reply("{}")

    assert ask(server, script, Prompt("Who?", schema='{"type": "object"}')).text == "{}"
    assert server.requests[0]["response_format"]["json_schema"]["schema"] == {"type": "object"}


def test_reasoning_that_never_ends_is_truncated(server):
    assert ask(server, lambda _: reply(None, "length")).stop_reason == "length"
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("words", "tokens_read", "reason"),
    [(3000, 1500, "length"), (4200, 4096, "length"), (3000, 3400, "stop"), (3000, 0, "stop")],
)
def test_a_prompt_that_the_server_cut_is_no_answer(server, words, tokens_read, reason):
    response = reply("none", usage={"prompt_tokens": tokens_read})
    assert ask(server, lambda _: response, Prompt("word " * words)).stop_reason == reason


def test_a_server_fault_is_retried_and_then_reported(server):
    responses = iter([error(500, "Oops"), error(503, "Busy"), reply()])
    assert ask(server, lambda _: next(responses)).text == "fine"
    assert ask(server, lambda _: error(500, "Oops")) == Completion("", "error", "HTTP 500: Oops")


def test_a_silent_server_times_out(server):
    done = threading.Event()
    completion = ask(server, lambda _: (done.wait(10), reply())[1], timeout=0.05)
    done.set()
    assert completion == Completion("", "error", "no answer in time; raise --timeout")


class Load:
    """Counts the requests in flight at the server."""

    def __init__(self):
        self.now, self.seen, self.lock = 0, [], threading.Lock()

    def __enter__(self):
        with self.lock:
            self.now += 1
            self.seen.append(self.now)
            return self.now

    def __exit__(self, *_):
        with self.lock:
            self.now -= 1


def test_n_requests_are_in_flight_and_answers_keep_their_order(server):
    load, all_there = Load(), threading.Barrier(4, timeout=20)

    def script(request):
        with load:
            all_there.wait()
        return reply(request["messages"][0]["content"])

    completions = connect(server, script, concurrency=4).complete([*map(Prompt, "abcdefghijkl")])
    assert "".join(completion.text for completion in completions) == "abcdefghijkl"
    assert max(load.seen) == 4


def test_a_rate_limit_holds_back_and_halves_the_requests(server):
    load, all_there, times = Load(), threading.Barrier(4, timeout=20), []

    def script(_):
        with load:
            times.append(time.monotonic())
            if len(times) <= 4:
                all_there.wait()
                return *error(429, "Slow down"), ("Retry-After", "1")
            time.sleep(0.1)
        return reply()

    completions = connect(server, script, concurrency=4).complete([*map(Prompt, "abcd")])
    assert completions == [Completion("fine")] * 4
    assert times[4] - times[3] >= 1
    assert max(load.seen[4:]) <= 2


def test_an_endless_rate_limit_is_an_error(server):
    assert ask(server, lambda _: error(429, "Slow down")).stop_reason == "error"


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (error(401, f"Wrong key {KEY[:9]}***"), "check OPENAI_API_KEY"),
        ((400, [{"error": {"code": 400, "message": "Please pass a valid API key"}}]), "rejected"),
        (error(404, "No such model"), "No such model"),
        (error(429, "Out of credit", code="insufficient_quota"), "Out of credit"),
    ],
)
def test_a_run_that_cannot_work_stops_at_once(server, response, message):
    with pytest.raises(UnavailableError, match=message) as raised:
        ask(server, lambda _: response)
    assert KEY[:9] not in str(raised.value)
    assert len(server.requests) == 1


def test_a_late_rejection_keeps_the_answers_that_were_paid_for(server):
    responses = iter([reply(), error(401, "Revoked")])
    model = connect(server, lambda _: next(responses), concurrency=1)
    assert [c.stop_reason for c in model.complete([Prompt("a"), Prompt("b")])] == ["stop", "error"]


def test_a_server_that_is_not_running_is_named():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}/v1"
        with pytest.raises(UnavailableError, match=f"{url}: no connection"):
            load_model("openai:x", base_url=url, timeout=2).complete([Prompt("a")])


def test_the_key_is_sent_and_appears_nowhere_else(server, monkeypatch, caplog):
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\n")
    caplog.set_level(logging.DEBUG)
    completion = ask(server, lambda _: error(400, f"Bad header: Bearer {KEY}"))
    assert server.keys == [f"Bearer {KEY}"]
    assert completion.detail == "HTTP 400: Bad header: Bearer [key]"
    assert KEY not in caplog.text


def test_a_password_in_the_address_is_not_stored(server):
    url = server.url.replace("//", "//jo:secret@") + "/?key=secret"
    assert load_model("openai:x", base_url=url).revision == server.url


def test_a_missing_key_is_named_before_anything_is_sent(server, monkeypatch):
    monkeypatch.setattr(endpoint, "OPENAI_URL", server.url)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    with pytest.raises(UnavailableError, match="set OPENAI_API_KEY"):
        load_model("openai:x").complete([Prompt("a")])
    assert not server.requests


@pytest.mark.parametrize("url", ["localhost:8000", "ftp://127.0.0.1", "http://", "http://[::1"])
def test_a_bad_address_is_refused(url):
    with pytest.raises(FalsetrailError, match="--base-url must be"):
        load_model("openai:x", base_url=url)


def test_half_a_character_cannot_spoil_the_store(server):
    assert ask(server, lambda _: reply("Jo \ud83d")).text == "Jo ?"
