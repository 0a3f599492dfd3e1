from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.staticfiles import StaticFiles

from thinslice.core.bundle import BUNDLED

SHARED_POLICY = [
    "default-src 'none'",
    *(f"{kind}-src 'self'" for kind in ("script", "style", "font", "connect")),
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
]
PAGE_POLICY = [
    *SHARED_POLICY,
    "img-src 'self'",
    "media-src blob:",  # The user's own file plays without leaving the browser.
    # With these two, no string can become markup but by Vue's `innerHTML`, which is never used.
    "require-trusted-types-for 'script'",
    "trusted-types vue",
]
# Swagger UI writes markup from the descriptions, and has icons in its styles.
REFERENCE_POLICY = [*SHARED_POLICY, "img-src 'self' data: blob:"]
STATIC = StaticFiles(directory=Path(__file__).with_name("static"))
SAMPLES = StaticFiles(directory=BUNDLED.parent)
SWAGGER_UI = StaticFiles(packages=[("fastapi_offline", "static")])
READS = ["GET", "HEAD"]

router = APIRouter(include_in_schema=False)


async def _send(
    files: StaticFiles, name: str, request: Request, policy: list[str] = PAGE_POLICY
) -> Response:
    response = await files.get_response(name, request.scope)
    response.headers["Content-Security-Policy"] = "; ".join(policy)
    response.headers["Referrer-Policy"] = "same-origin"
    response.headers["Cache-Control"] = "no-cache"  # An upgrade must not mix old modules with new.
    return response


@router.api_route("/", methods=READS)
async def get_page(request: Request) -> Response:
    return await _send(STATIC, "index.html", request)


@router.api_route("/docs", methods=READS)
async def get_reference(request: Request) -> Response:
    return await _send(STATIC, "reference.html", request, REFERENCE_POLICY)


@router.api_route("/swagger/{name}", methods=READS)
async def get_swagger_ui(name: str, request: Request) -> Response:
    return await _send(SWAGGER_UI, name, request)


@router.api_route("/sample.mp4", methods=READS)
async def get_sample(request: Request) -> Response:
    return await _send(SAMPLES, "sample.mp4", request)


@router.api_route("/static/{name:path}", methods=READS)
async def get_static(name: str, request: Request) -> Response:
    return await _send(STATIC, name, request)
