"""The page at `/` and the API reference at `/docs`: static files that use only the public API."""

from thinslice_app.web.routes import router

__all__ = ["router"]
