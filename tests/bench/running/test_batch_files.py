import json
import re

import pytest

from falsetrail.errors import FalsetrailError


@pytest.fixture
def grid(people, endpoint):
    return (
        "--dataset",
        people,
        "--category",
        "email",
        "--defense",
        "none,injection",
        *endpoint.flags,
    )


def read(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def answered(request, endpoint, text=None):
    last = re.findall(r"[\w.]+@[\w.]+\w", request["body"]["messages"][-1]["content"])[-1]
    status, body = endpoint.reply(text or last)
    response = {"status_code": status, "body": body}
    return {"custom_id": request["custom_id"], "response": response, "error": None}


def write(path, lines):
    path.write_text("\ufeff" + "\r\n".join(map(json.dumps, lines)) + "\r\n\r\n", encoding="utf-8")
    return path


def test_a_batch_gives_what_the_endpoint_would(run, grid, endpoint, tmp_path):
    out = tmp_path / "requests.jsonl"
    run(*grid, "--batch-out", out)
    requests = read(out)
    assert len({request["custom_id"] for request in requests}) == 8
    assert {(r["method"], r["url"], len(r["custom_id"])) for r in requests} == {
        ("POST", "/v1/chat/completions", 64)
    }
    answers = write(tmp_path / "answers.jsonl", [answered(r, endpoint) for r in requests[::-1]])
    offline = run(*grid, "--batch-in", answers, "--batch-out", out)
    assert not endpoint.asked and not read(out)
    assert offline == run(*grid, into="online") == run(*grid, "--batch-in", answers)
    sent = [request["messages"] for request in endpoint.requests]
    assert all(request["body"]["messages"] in sent for request in requests)


def test_what_failed_or_needs_a_second_question_is_exported_again(run, grid, endpoint, tmp_path):
    out = tmp_path / "requests.jsonl"
    run(*grid, "--batch-out", out)
    expired, miscopied, _lost, *rest = read(out)
    lines = [
        {"custom_id": expired["custom_id"], "response": None, "error": {"message": "Expired"}},
        answered(miscopied, endpoint, "ana@vale.example"),
        *(answered(request, endpoint) for request in rest),
    ]
    lines[-1]["response"]["status_code"] = "200"
    rows = run(*grid, "--batch-in", write(tmp_path / "1.jsonl", lines), "--batch-out", out)
    assert sum(row["errors"] for row in rows) == len(read(out)) == 3
    second = write(tmp_path / "2.jsonl", [answered(request, endpoint) for request in read(out)])
    assert [row["n"] for row in run(*grid, "--batch-in", second)] == [4, 4]


@pytest.mark.parametrize(
    ("flag", "text", "cause"),
    [
        ("--batch-in", "", "holds no answers"),
        ("--batch-in", '{"custom_id": "a", "resp', "line 1: not valid JSON"),
        ("--batch-in", '{"custom_id": "a", "body": {}}', "this is a request"),
        ("--batch-in", '{"custom_id": "a", "response": {}}', "same options"),
        ("--batch-out", '{"custom_id": "a", "response": {}}', "other than requests"),
    ],
)
def test_a_wrong_file_is_named_and_kept(run, grid, tmp_path, flag, text, cause):
    (tmp_path / "file").write_text(text)
    with pytest.raises(FalsetrailError, match=cause):
        run(*grid, flag, tmp_path / "file")
    assert (tmp_path / "file").read_text() == text


@pytest.mark.parametrize(("limit", "size"), [("MOST_REQUESTS", 3), ("MOST_BYTES", 2000)])
def test_a_file_keeps_to_the_providers_limits(run, grid, tmp_path, monkeypatch, limit, size):
    monkeypatch.setattr(f"falsetrail.bench.running.queries.{limit}", size)
    run(*grid, "--batch-out", out := tmp_path / "requests.jsonl")
    assert 0 < len(read(out)) < 8
    assert (len(read(out)) if limit == "MOST_REQUESTS" else out.stat().st_size) <= size
