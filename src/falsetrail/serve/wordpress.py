"""What WordPress does in ways of its own, so that a site needs no plugin of ours."""

import io
import posixpath
import re
from urllib.parse import parse_qsl

from falsetrail.serve.messages import Request

#: Beside an uploaded cv.pdf stand cv-pdf.jpg and cv-pdf-232x300.jpg, pictures of its first page.
_PREVIEW = re.compile(r"-pdf(?:-\d{1,3})?(?:-\d{1,4}x\d{1,4}|-scaled)?\.(?:jpg|webp|avif)\Z")


def api_paths(request: Request) -> list[str]:
    """Return the path under /wp-json that one of the API's other addresses stands for."""
    paths = [f"wp-json/{route}" for route in _parameter(request, "rest_route")]
    return [*paths, request.path.replace("index.php/", "")]


def asks_to_read(request: Request) -> bool:
    """Whether a POST tells the application to treat it as a GET."""
    methods = (*_parameter(request, "_method"), request.headers.get("x-http-method-override"))
    return "GET" in map(str.upper, methods)


def is_ajax(request: Request) -> bool:
    """Whether the path is one under wp-admin that answers the public too."""
    return "/admin-ajax.php" in request.path or "/admin-post.php" in request.path


def login_check(request: Request) -> Request:
    """Return a request that succeeds only if this visitor to `is_ajax` is logged in."""
    return request.as_get().beside("admin-ajax.php", "action=rest-nonce")


def pdf_shown_at(path: str) -> str:
    """Return the name of the PDF whose first page this picture shows, or ""."""
    found = "/uploads/" in path and _PREVIEW.search(path)
    return f"{posixpath.basename(path[: found.start()])}.pdf" if found else ""


def redrawn(picture: bytes, pdf: bytes) -> bytes:
    """Draw the first page of a PDF in the size and format of this picture."""
    import pypdfium2
    from PIL import Image

    before, after = Image.open(io.BytesIO(picture)), io.BytesIO()
    with pypdfium2.PdfDocument(pdf) as document:
        page = document[0].render(scale=before.width / document[0].get_width()).to_pil()
        page.convert("RGB").resize(before.size).save(after, before.format)
    return after.getvalue()


def _parameter(request: Request, name: str) -> list[str]:
    # PHP reads a full stop or a space in a name as an underscore.
    pairs = parse_qsl(request.query)
    return [value for key, value in pairs if re.sub(r"[. \[]", "_", key.lstrip()) == name]
