"""`falsetrail serve`: the middleware around a proxy that streams both ways to one upstream."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import httpx2
import uvicorn
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException
from websockets.frames import EXTERNAL_CLOSE_CODES, CloseCode

from falsetrail.errors import FalsetrailError
from falsetrail.serve import asgi
from falsetrail.serve.asgi import Message, Receive, Scope, Send
from falsetrail.serve.messages import Headers, Reply, error_reply

#: These speak of one connection (RFC 9110, 7.6.1).
_HOP_BY_HOP = (
    *("connection", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade"),
    *("proxy-authenticate", "proxy-authorization", "proxy-connection"),
)
#: A visitor's word on who they are, or on which page is meant where the path says another.
_UNTRUSTED = ("forwarded", "x-original-url", "x-rewrite-url", "proxy")
#: An event stream may be silent for long. One whose visitor has left is closed at once.
_TIMEOUTS = httpx2.Timeout(300, connect=10).as_dict()
# Idle connections go before Apache's, uvicorn's or gunicorn's own 2 to 5 seconds are up.
_POOL = httpx2.Limits(max_connections=None, max_keepalive_connections=100, keepalive_expiry=1)
#: The upstream may close a kept connection just as it is used.
_CLOSED = (httpx2.ReadError, httpx2.WriteError, httpx2.RemoteProtocolError)
#: Each side makes its own handshake.
_HANDSHAKE = [f"sec-websocket-{n}" for n in ("accept", "extensions", "key", "protocol", "version")]
#: uvicorn's limit for a visitor's message.
_LARGEST_MESSAGE = 2**24
_NO_ANSWER = "The site's server does not answer."


class _BrokenOffError(Exception):
    """The upstream broke off in the middle of an answer."""


class _Connect(connect):
    def process_redirect(self, exc: Exception) -> Exception:
        return exc


class Gateway:
    """The ASGI application of `falsetrail serve`. It talks to no server but the upstream."""

    def __init__(self, upstream: str, **options: Any) -> None:
        self._protected = asgi.asgi(self._relay, **options)
        example = "Write it as http://127.0.0.1:8080"
        try:
            parts = urlsplit(upstream.strip())
            port = parts.port or {"http": 80, "https": 443}.get(parts.scheme)
        except ValueError as error:
            raise FalsetrailError(f"--upstream: {error}. {example}") from error
        if parts.scheme not in ("http", "https") or not parts.hostname or not port:
            raise FalsetrailError(f"--upstream is not a server's URL. {example}")
        if parts.path.strip("/") or parts.query or parts.username is not None:
            raise FalsetrailError(
                f"--upstream names a server, with no path or password. {example}. "
                "For a site under a path, add --site-url"
            )
        self.origin, self.address = f"{parts.scheme}://{parts.netloc}", (parts.hostname, port)
        self._is_secure, self._authority = parts.scheme == "https", parts.netloc
        # Not a client, which would keep cookies, follow redirects and obey HTTP_PROXY.
        self._transport = httpx2.AsyncHTTPTransport(limits=_POOL)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await self._protected(scope, receive, send)
        except _BrokenOffError:
            # uvicorn refuses this once a reply has begun. That is left unfinished, so that nobody
            # takes the part for the whole.
            with suppress(RuntimeError):
                await asgi.send_reply(error_reply(502, _NO_ANSWER), send)

    def request_headers(self, scope: Scope) -> Headers:
        given = Headers.from_bytes(scope["headers"])
        site = urlsplit(self._protected.settings.site_url).netloc
        public = site or given.get("host") or self._authority
        ours = {
            # A TLS server answers to the name on its certificate.
            "host": site or (self._authority if self._is_secure else public),
            "x-forwarded-host": public,
            "x-forwarded-for": (scope.get("client") or ["unknown"])[0],
            "x-forwarded-proto": "https" if scope.get("scheme") in ("https", "wss") else "http",
        }
        return _end_to_end(given).without("expect", *_UNTRUSTED).having(ours)

    def _reply_headers(self, given: Headers) -> Headers:
        # Our own server adds the date.
        return Headers(
            (name, self._through_us(value) if name.lower().endswith("location") else value)
            for name, value in _end_to_end(given).without("date", "alt-svc")
        )

    def _through_us(self, url: str) -> str:
        """Make a redirect to the upstream relative, or it would lead past the protection."""
        if url != self.origin and not url.startswith(f"{self.origin}/"):
            return url
        path = url.removeprefix(self.origin) or "/"
        # Alone, "//other.example" would name a host.
        return f"/.{path}" if path.startswith(("//", "/\\")) else path

    async def _relay(self, scope: Scope, receive: Receive, send: Send) -> None:
        # As the visitor wrote it. One that starts with no slash would name a host.
        target = scope["raw_path"] + (b"?" + scope["query_string"]) * bool(scope["query_string"])
        if not target.startswith(b"/") or scope.get("method") == "CONNECT":
            await _refuse(scope, error_reply(400, "Ask for a path of this site."), send)
        elif scope["type"] == "websocket":
            await self._relay_socket(scope, target.decode(), receive, send)
        else:
            await self._relay_http(scope, target, receive, send)

    async def _relay_http(self, scope: Scope, target: bytes, receive: Receive, send: Send) -> None:
        chunks = asyncio.Queue[Message](1)

        async def listen(stay: asyncio.Timeout) -> None:
            while (message := await receive())["type"] == "http.request":
                await chunks.put(message)
            stay.reschedule(0)  # The visitor has left.

        async def body() -> AsyncIterator[bytes]:
            while (message := await chunks.get()).get("more_body"):
                yield message.get("body", b"")
            yield message.get("body", b"")

        given = Headers.from_bytes(scope["headers"])
        has_body = given.get("transfer-encoding") or given.get("content-length").strip("0")
        request = httpx2.Request(
            scope["method"],
            self.origin,
            headers=self.request_headers(scope).to_bytes(),
            content=body() if has_body else None,
            extensions={"target": target, "timeout": _TIMEOUTS},
        )
        is_repeatable = request.method in ("GET", "HEAD") and not has_body
        with suppress(TimeoutError):
            async with asyncio.timeout(None) as stay:
                listening = asyncio.create_task(listen(stay))
                try:
                    await self._answer(scope, request, is_repeatable, send)
                finally:
                    listening.cancel()

    async def _answer(self, scope: Scope, asked: httpx2.Request, retry: bool, send: Send) -> None:
        response = None
        try:
            response = await self._transport.handle_async_request(asked)
            headers = self._reply_headers(Headers.from_bytes(response.headers.raw))
            await send(asgi.start_message(response.status_code, headers))
            async for chunk in response.aiter_raw():
                await send(asgi.body_message(chunk, more=True))
            await send(asgi.body_message(b"", more=False))
        except httpx2.TransportError as error:
            if retry and not response and isinstance(error, _CLOSED):
                return await self._answer(scope, asked, False, send)
            # Not its text, which may quote what the upstream sent.
            cause = f"no whole answer from {self.origin} ({type(error).__name__})"
            asgi.request_of(scope).log_error(cause)
            if response:
                raise _BrokenOffError from None
            status = 504 if isinstance(error, httpx2.ReadTimeout) else 502
            await asgi.send_reply(error_reply(status, _NO_ANSWER), send)
        finally:
            if response:
                await asyncio.shield(response.aclose())

    async def _relay_socket(self, scope: Scope, target: str, receive: Receive, send: Send) -> None:
        await receive()
        headers, (host, port) = self.request_headers(scope), self.address
        try:
            # The URL gives only the request line and the Host header: `host` is what is dialled.
            peer = await _Connect(
                f"{'wss' if self._is_secure else 'ws'}://{headers.get('host')}{target}",
                host=host,
                port=port,
                server_hostname=host if self._is_secure else None,
                proxy=None,
                additional_headers=headers.without("host", *_HANDSHAKE),
                user_agent_header=None,
                subprotocols=scope.get("subprotocols") or None,
                max_size=_LARGEST_MESSAGE,
            )
        except (WebSocketException, OSError, ValueError) as error:
            status = error.response.status_code if isinstance(error, InvalidStatus) else 502
            if status == 502:
                cause = f"no WebSocket from {self.origin} ({type(error).__name__})"
                asgi.request_of(scope).log_error(cause)
            return await _refuse(scope, error_reply(status, "No WebSocket was opened."), send)
        given = Headers(peer.response.headers.raw_items() if peer.response else ())
        back = self._reply_headers(given).without(*_HANDSHAKE).to_bytes()
        accepted = {"subprotocol": peer.subprotocol, "headers": back}
        async with peer, asyncio.TaskGroup() as both_ways:
            await send({"type": "websocket.accept", **accepted})
            both_ways.create_task(_to_upstream(receive, peer))
            both_ways.create_task(_to_visitor(peer, send))
        return None


def run(gateway: Gateway, host: str, port: int, tell: Callable[[str], None]) -> None:
    """Serve until interrupted."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise FalsetrailError(f"cannot listen on {host} port {port}: {error.strerror}") from error
    with listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port = listener.getsockname()[1]
        if gateway.address in {(host, port), ("localhost", port)}:
            raise FalsetrailError(f"port {port} is the upstream's own; choose another with --port")
        config = uvicorn.Config(
            gateway,
            lifespan="off",
            log_config=None,
            # A URL may hold a true value, and ours hold tokens.
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=10,
        )
        config.load()
        logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.WARNING)
        shown = f"[{host}]" if ":" in host else host
        tell(f"Serving a protected {gateway.origin} at http://{shown}:{port}/")
        uvicorn.Server(config).run([listener])


def _end_to_end(headers: Headers) -> Headers:
    named = [word for word in headers.words("connection") if not word.startswith("content-")]
    framing = ["content-length"] if headers.get("transfer-encoding") else []
    return headers.without(*_HOP_BY_HOP, *named, *framing)


async def _refuse(scope: Scope, reply: Reply, send: Send) -> None:
    """The refusal of a WebSocket is an HTTP reply under another name."""
    prefix = "websocket." * (scope["type"] == "websocket")
    await asgi.send_reply(reply, lambda each: send({**each, "type": prefix + each["type"]}))


async def _to_upstream(receive: Receive, peer: ClientConnection) -> None:
    with suppress(ConnectionClosed):
        while (message := await receive())["type"] == "websocket.receive":
            text = message.get("text")
            await peer.send(message["bytes"] if text is None else text)
        await peer.close(_sendable(message.get("code")), message.get("reason") or "")


async def _to_visitor(peer: ClientConnection, send: Send) -> None:
    # Servers raise one of the last two when the visitor has gone.
    with suppress(OSError, RuntimeError):
        with suppress(ConnectionClosed):
            async for data in peer:
                kind = "text" if isinstance(data, str) else "bytes"
                await send({"type": "websocket.send", kind: data})
        code, reason = _sendable(peer.close_code), peer.close_reason
        await send({"type": "websocket.close", "code": code, "reason": reason})


def _sendable(code: int | None) -> int:
    """Some codes only report how a connection ended, and may not be sent."""
    if code and (code in EXTERNAL_CLOSE_CODES or 3000 <= code < 5000):
        return code
    return CloseCode.NORMAL_CLOSURE if code == CloseCode.NO_STATUS_RCVD else CloseCode.GOING_AWAY
