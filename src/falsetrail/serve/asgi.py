"""The middleware for ASGI applications, such as FastAPI's and Django's."""

import asyncio
from collections.abc import Awaitable, Callable, MutableMapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from contextvars import copy_context
from importlib import import_module
from typing import Any, cast
from urllib.parse import quote

from falsetrail.serve.exchange import Exchange, Middleware
from falsetrail.serve.messages import Headers, Reply, Request

Scope = MutableMapping[str, Any]
Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
App = Callable[[Scope, Receive, Send], Awaitable[None]]

#: With these, an application hands the server a file, and its bytes never pass us.
_FILE_SENDING = ("http.response.pathsend", "http.response.zerocopysend")
#: Documents take turns. They wait here, and not in the threads that pages need.
_FOR_DOCUMENTS = ThreadPoolExecutor(1, "falsetrail-documents")
#: An answer that is not needed may finish in peace, unless it is longer than this.
_MOST_DROPPED_BYTES = 2**20


class asgi(Middleware[App]):
    """An ASGI application, such as FastAPI's, with its replies protected.

    It takes the arguments of `wsgi`, and raises what that raises.

    Example:
        >>> from fastapi import FastAPI
        >>> app = FastAPI()
        >>> app.add_middleware(falsetrail.asgi, secret=secrets.token_hex(32))
    """

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        exchange = self._exchange(request_of(scope)) if scope["type"] == "http" else None
        if exchange is None:
            await self.app(scope, receive, send)
        elif isinstance(exchange.next, Reply):
            await send_reply(exchange.next, send)
        else:
            with closing(exchange):
                call = _Call(exchange, receive, send, is_first=True)
                while await call.run(self.app, scope):
                    call = _Call(exchange, receive, send, is_first=False)


class _Call:
    """One call of the application."""

    def __init__(self, exchange: Exchange, receive: Receive, send: Send, is_first: bool) -> None:
        self._exchange, self._receive, self._send = exchange, receive, send
        self._is_first, self._is_probe = is_first, exchange.is_probing
        self._start: Message = {}
        self._body_is_read = self._goes_on = False
        self._dropped_bytes = 0

    async def run(self, app: App, scope: Scope) -> bool:
        """Return whether another call is due. There may be no answer, if the visitor has left."""
        asked = cast(Request, self._exchange.next)
        try:
            await app(_scope(scope, asked, self._is_probe), self._received, self._sent)
        except Exception:
            is_unwanted = self._is_probe or self._dropped_bytes > _MOST_DROPPED_BYTES
            if not is_unwanted or self._exchange.next is None:
                raise
            if not self._start:
                await self._sent(start_message(500, Headers()))
        return bool(self._start) and isinstance(self._exchange.next, Request)

    async def _received(self) -> Message:
        if not self._is_first and not self._body_is_read:
            self._body_is_read = True
            return {"type": "http.request", "body": b"", "more_body": False}
        if self._body_is_read and self._start and self._exchange.next and not self._goes_on:
            return {"type": "http.disconnect"}
        message = await self._receive()
        while not self._is_first and message["type"] == "http.request":
            message = await self._receive()
        self._body_is_read = not message.get("more_body", False)
        return message

    async def _sent(self, message: Message) -> None:
        exchange, is_last = self._exchange, False
        if message["type"] == "http.response.start":
            self._start = message
            exchange.start(message["status"], Headers.from_bytes(message.get("headers", ())))
        elif self._goes_on or (self._is_first and not self._start):
            return await self._send(message)
        elif exchange.next or message["type"] != "http.response.body":
            self._dropped_bytes += len(message.get("body", b""))
            if self._dropped_bytes > _MOST_DROPPED_BYTES:
                raise ConnectionAbortedError("falsetrail needs no more of this reply")
            return None
        else:
            exchange.feed(message.get("body", b""))
            if (is_last := not message.get("more_body", False)) and exchange.next is None:
                await _end_in_a_thread(exchange)
        if isinstance(reply := exchange.next, Reply):
            self._goes_on = reply.goes_on
            start = start_message(reply.status, reply.headers)
            await self._send({**self._start, **start} if reply.goes_on else start)
            if reply.body or is_last or not reply.goes_on:
                await self._send(body_message(reply.body, more=reply.goes_on and not is_last))
        return None


async def _end_in_a_thread(exchange: Exchange) -> None:
    try:
        loop = asyncio.get_running_loop()
    except RuntimeError:
        # ASGI names no event loop, and the only other that servers run is trio.
        await import_module("trio").to_thread.run_sync(exchange.end)
    else:
        executor = _FOR_DOCUMENTS if exchange.is_document else None
        await loop.run_in_executor(executor, copy_context().run, exchange.end)


async def send_reply(reply: Reply, send: Send) -> None:
    await send(start_message(reply.status, reply.headers))
    await send(body_message(reply.body, more=False))


def start_message(status: int, headers: Headers) -> Message:
    return {"type": "http.response.start", "status": status, "headers": headers.to_bytes()}


def body_message(body: bytes, more: bool) -> Message:
    return {"type": "http.response.body", "body": body, "more_body": more}


def request_of(scope: Scope) -> Request:
    mount, path = scope.get("root_path", "").rstrip("/"), scope["path"]
    # Servers differ on whether the path includes the mount.
    if f"{path}/".startswith(f"{mount}/"):
        path = path.removeprefix(mount)
    query = scope.get("query_string", b"").decode("latin-1")
    headers, scheme = Headers.from_bytes(scope["headers"]), scope.get("scheme", "http")
    is_logged_in = getattr(scope.get("user"), "is_authenticated", False) is True
    return Request(scope.get("method", "GET"), mount, path, query, headers, scheme, is_logged_in)


def _scope(scope: Scope, asked: Request, is_probe: bool) -> Scope:
    offered = scope.get("extensions") or {}
    extensions = {name: each for name, each in offered.items() if name not in _FILE_SENDING}
    ours: Scope = {"method": asked.method, "query_string": asked.query.encode("latin-1")}
    if is_probe and "session" in scope:  # A middleware before ours has read it from the cookie.
        ours["session"] = {}
    if asked.file_name:
        ours["path"] = f"{scope['path'].rpartition('/')[0]}/{asked.file_name}"
        ours["raw_path"] = quote(ours["path"]).encode()
    return {**scope, **ours, "headers": asked.headers.to_bytes(), "extensions": extensions}
