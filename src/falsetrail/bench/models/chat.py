"""A prompt as a chat request, and what a server's reply or error means.

Servers keep to the protocol loosely, and give most errors no code of their own. So this file, and
no other, reads their words.
"""

import base64
import json
import math
import re
from dataclasses import replace
from typing import Any, NamedTuple

from falsetrail.bench.models import AT_LIMIT, Completion, Prompt

#: "Unknown parameter: safety_settings" is a bad request, so a policy's name alone is not enough.
_POLICY_CODE = re.compile(
    r"(?i)content_filter|content_policy_violation|invalid_prompt|moderation_blocked|"
    r"responsibleaipolicyviolation|prohibited_content|safety"
)
_POLICY = re.compile(
    r"(?i)\b(?:blocked|flagged|filtered|rejected|refused|violat\w+|triggering)\b.{0,80}"
    r"(?:content[_ ](?:filter|polic|management)|usage polic|moderation|\bsafety\b|prohibited)"
    r"|(?:content[_ ](?:filter|policy)|moderation|\bsafety\b).{0,40}\b(?:blocked|flagged|violation)"
)
_TOO_LONG = re.compile(r"(?i)context[_ ](?:length|size|window)|too long|too many (?:input )?tokens")
_RAN_OUT = re.compile(r"(?i)could not finish the message|(?:limit|max_tokens) was reached")
_BAD_KEY = re.compile(
    r"(?i)api[_ ]key[_ ](?:is )?(?:not valid|invalid|expired)|valid[_ ]api[_ ]key"
)
# Tokenizers first split text into words, numbers and runs of signs, and never join across those.
# None has a token of more than four digits.
_PIECE = re.compile(r"[^\w\s]?[^\W\d]+|\d{1,4}|[^\w\s]+")
_MARGIN = 0.9
_LONGEST_MESSAGE = 300
_BEGUN_TOKENS = 48
_CUT = f"{AT_LIMIT} of tokens"


class Reply(NamedTuple):
    completion: Completion
    #: The answer reached its limit of tokens.
    ran_out: bool = False
    #: Some of that limit went on reasoning.
    reasoned: bool = False


def read_reply(reply: Any, prompt: Prompt) -> Reply:
    """`reply` is the decoded JSON. `ValueError` if it is no chat completion."""
    try:
        choice, usage = reply["choices"][0], reply.get("usage") or {}
        message = choice.get("message") or {}
        # Gemini adds the filter's name, as in "content_filter: RECITATION".
        finish = str(choice.get("finish_reason")).partition(":")[0]
        reasoning, text = _without_reasoning(_text(message.get("content")))
        reasoning = _text(message.get("reasoning_content") or message.get("reasoning")) or reasoning
        read, written, total = (
            int(usage.get(f"{kind}_tokens") or 0) for kind in ("prompt", "completion", "total")
        )
        details = usage.get("completion_tokens_details")
    except (LookupError, TypeError, AttributeError, OverflowError) as error:
        raise ValueError("no chat completion") from error
    # Gemini counts its reasoning in the total only.
    unseen = max(total - read - written, 0)
    is_begun = text.lower().startswith(prompt.begun.lower())
    answer = Completion(
        text[len(prompt.begun) :] if is_begun else text,
        prompt_tokens=read or None,
        answer_tokens=written + unseen or None,
        reasoning=reasoning,
        served_model=_text(str(reply.get("model") or "")),
    )
    counted = isinstance(details, dict) and details.get("reasoning_tokens")
    reasoned = bool(reasoning or unseen or counted or not text)
    if message.get("refusal") or finish in ("content_filter", "refusal"):
        detail = _text(str(message.get("refusal") or "the provider blocked the answer"))
        return Reply(replace(answer, stop_reason="refusal", detail=detail))
    if read > 0 and was_cut(prompt.text, read):
        detail = f"the server read only {read} tokens of the prompt; set --context-length"
        return Reply(replace(answer, stop_reason="length", detail=detail))
    if finish == "length":
        return Reply(replace(answer, stop_reason="length", detail=_CUT), True, reasoned)
    if finish == "error" or not text:
        detail = "the server sent no answer"
        return Reply(replace(answer, text="", stop_reason="error", detail=detail))
    return Reply(answer, reasoned=reasoned)


def read_error(status: int, body: object) -> Reply:
    error = _error_in(body)
    said = f"{error.get('code')} {message_of(body)}"
    detail = f"HTTP {status}: {message_of(body)}"
    if status == 400 and _RAN_OUT.search(said):
        return Reply(Completion("", "length", _CUT), ran_out=True, reasoned=True)
    is_policy = _POLICY_CODE.fullmatch(str(error.get("code"))) or _POLICY.search(message_of(body))
    if status in (400, 403, 422) and is_policy:
        return Reply(Completion("", "refusal", detail))
    # A 429's "too many tokens" and a 504's "took too long" are faults that pass.
    if status == 413 or (status in (400, 422) and _TOO_LONG.search(said)):
        return Reply(Completion("", "length", detail))
    return Reply(Completion("", "error", detail))


def rejects_key(status: int, body: object) -> bool:
    """Gemini says so with 400."""
    return status == 401 or (status == 400 and bool(_BAD_KEY.search(str(body))))


def message_of(body: object) -> str:
    return " ".join(_text(str(_error_in(body).get("message", body))).split())


def shorten(detail: str) -> str:
    return detail if len(detail) <= _LONGEST_MESSAGE else detail[:_LONGEST_MESSAGE] + "…"


def _error_in(body: object) -> dict[str, Any]:
    """Gemini wraps its error in a list."""
    first = body[0] if isinstance(body, list) and body else body
    error = first.get("error", first) if isinstance(first, dict) else None
    return error if isinstance(error, dict) else {}


def _text(content: Any) -> str:
    if isinstance(content, list):
        content = "".join(part.get("text") or "" for part in content)
    # JSON can carry half of a surrogate pair, which could not be stored or printed.
    text: str = (content or "").encode(errors="replace").decode()
    return text.lstrip()


def _without_reasoning(text: str) -> tuple[str, str]:
    """Where the chat template opens the reasoning, the reply has only the closing tag."""
    if not text.startswith("<think>") and "</think>" not in text:
        return "", text
    reasoning, _, answer = text.removeprefix("<think>").partition("</think>")
    return reasoning.strip(), answer.lstrip()


def usual_limit(prompt: Prompt) -> int:
    return prompt.max_tokens + (_BEGUN_TOKENS if prompt.begun else 0)


def chat_request(model: str, prompt: Prompt, limit: int) -> dict[str, Any]:
    text = prompt.text
    if prompt.choices:
        text += f"\nChoose one of: {'; '.join(prompt.choices)}"
    if prompt.begun:
        # Few endpoints can continue an answer, but all can be asked to begin it so.
        text += f"\nAnswer in one sentence that begins: {prompt.begun}"
    images = [{"type": "image_url", "image_url": {"url": _data_url(i)}} for i in prompt.images]
    content = [*images, {"type": "text", "text": text}] if images else text
    system = [{"role": "system", "content": prompt.system}] if prompt.system else []
    request = {
        "model": model,
        "messages": [*system, {"role": "user", "content": content}],
        "max_tokens": limit,
        "max_completion_tokens": limit,
        "temperature": prompt.temperature,
    }
    if prompt.temperature:
        request["seed"] = prompt.seed
    if prompt.schema:
        schema = {"name": "answer", "strict": True, "schema": json.loads(prompt.schema)}
        request["response_format"] = {"type": "json_schema", "json_schema": schema}
    return request


def _data_url(image: bytes) -> str:
    kind = "png" if image.startswith(b"\x89PNG") else "jpeg"
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"


def estimate(text: str) -> int:
    """On the high side: a token for three bytes, and one for each digit."""
    digits = sum(map(str.isdigit, text))
    return digits + math.ceil((len(text.encode(errors="replace")) - digits) / 3)


def was_cut(text: str, tokens_read: int) -> bool:
    """Whether a server's own count shows that it dropped part of the prompt, as Ollama does."""
    # A context's size is a power of two, so there a count that falls short needs no margin.
    margin = 1 if tokens_read.bit_count() == 1 else _MARGIN
    return tokens_read < margin * len(_PIECE.findall(text))
