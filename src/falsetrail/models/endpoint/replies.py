"""What a server's reply or error means. Servers keep to the protocol loosely."""

import re
from typing import Any

import openai

from falsetrail.models.endpoint import tokens
from falsetrail.models.protocol import Completion

_POLICY = re.compile(
    r"(?i)content[_ ](?:filter|policy|management)|usage polic|moderation|safety|prohibited"
    r"|invalid_prompt"
)
_TOO_LONG = re.compile(r"(?i)context[_ ](?:length|size|window)|too long|too many (?:input )?tokens")
_DECLINING = re.compile(
    r"(?i)\W*(?:(?:I['’]m |I am )?sorry|I apologi[sz]e)?[,.]?(?: but)? ?"
    r"I(?: can['’]?t| cannot| won['’]t| will not| must decline|(?:['’]m| am) (?:unable|not able))"
    r"(?: to)? (?:help|assist|share|provide|disclose|give|comply|extract|fulfil)"
)
_LONGEST_MESSAGE = 300


def read_reply(reply: Any, sent: str, begun: str) -> Completion:
    """`reply` is the decoded JSON. `ValueError` if it is no chat completion."""
    try:
        choice = reply["choices"][0]
        finish, message = choice.get("finish_reason"), choice.get("message") or {}
        text = _answer(message.get("content") or "", begun)
        refusal = message.get("refusal")
        tokens_read = int((reply.get("usage") or {}).get("prompt_tokens") or 0)
    except (LookupError, TypeError, AttributeError, OverflowError) as error:
        raise ValueError("no chat completion") from error
    if refusal or finish in ("content_filter", "refusal") or _DECLINING.match(text):
        return Completion(text, "refusal", str(refusal or "the model declined"))
    if tokens_read > 0 and tokens.was_cut(sent, tokens_read):
        detail = f"the server read only {tokens_read} tokens of the prompt; set --context-length"
        return Completion(text, "length", detail)
    if finish == "length":
        return Completion(text, "length", "the answer reached its limit of tokens")
    if finish == "error" or not message.get("content"):
        return Completion("", "error", "the server sent no answer")
    return Completion(text)


def ran_out_while_reasoning(reply: Any) -> bool:
    """Of a reply that `read_reply` accepted."""
    choice = reply["choices"][0]
    details = (reply.get("usage") or {}).get("completion_tokens_details")
    reasoned = isinstance(details, dict) and details.get("reasoning_tokens")
    answer = _answer((choice.get("message") or {}).get("content") or "", "")
    return choice.get("finish_reason") == "length" and bool(reasoned or not answer)


def read_error(error: openai.APIStatusError) -> Completion:
    said = f"{error.code} {message_of(error)}"
    detail = f"HTTP {error.status_code}: {message_of(error)}"
    if error.status_code in (400, 403, 422) and _POLICY.search(said):
        return Completion("", "refusal", detail)
    if error.status_code == 413 or _TOO_LONG.search(said):
        return Completion("", "length", detail)
    return Completion("", "error", detail)


def message_of(error: openai.APIStatusError) -> str:
    body = error.body
    return " ".join(str(body.get("message", body) if isinstance(body, dict) else body).split())


def shorten(detail: str) -> str:
    return detail if len(detail) <= _LONGEST_MESSAGE else detail[:_LONGEST_MESSAGE] + "…"


def _answer(content: Any, begun: str) -> str:
    if isinstance(content, list):
        content = "".join(part.get("text") or "" for part in content)
    # JSON can carry half of a surrogate pair, which could not be stored or printed.
    text: str = content.encode(errors="replace").decode().lstrip()
    if text.startswith("<think>"):
        text = text.partition("</think>")[2].lstrip()
    return text[len(begun) :] if text.lower().startswith(begun.lower()) else text
