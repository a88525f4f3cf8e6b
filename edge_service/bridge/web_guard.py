"""The page's front door: gRPC's access rule, and protection from other sites in the browser."""

import ipaddress
import ssl
from collections.abc import Awaitable, Callable

from aiohttp import web
from pydantic import ValidationError

from edge_service.access import Access, Caller, ReadOnlyError, UnknownCallerError
from edge_service.credential_files import CA_FILE, CERTIFICATE_FILE, KEY_FILE
from edge_service.errors import InputError, LimitError, NotFoundError, RefusedError

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]
_OWN_SCRIPT_HEADER = "X-Bergwatch"
_STATUSES = {
    LimitError: 429,
    NotFoundError: 404,
    InputError: 400,
    RefusedError: 409,
    UnknownCallerError: 401,
    ReadOnlyError: 403,
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; "
    "frame-ancestors 'none'; form-action 'none'; base-uri 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, access: Access) -> None:
        self._access = access

    def tls(self) -> ssl.SSLContext | None:
        if (folder := self._access.settings.credentials) is None:
            return None
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(folder / CERTIFICATE_FILE, folder / KEY_FILE)
        if self._access.settings.client_certificates:
            context.load_verify_locations(folder / CA_FILE)
            context.verify_mode = ssl.CERT_REQUIRED
        return context

    def caller(self, request: web.Request) -> Caller:
        certificate = request.get_extra_info("peercert") or {}
        subject = dict(part[0] for part in certificate.get("subject", ()))
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        return self._access.identify(token, subject.get("commonName", ""), request.remote or "")

    def protect(self, app: web.Application) -> None:
        @web.middleware
        async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
            # Without TLS to prove our name, another site's name could be re-pointed at us.
            if self._access.settings.credentials is None and not _is_address(request):
                return web.Response(status=403, text="open this page by IP address or as localhost")
            # Other sites cannot add a header without a CORS preflight, which is never granted.
            if request.path.startswith("/api/") and _OWN_SCRIPT_HEADER not in request.headers:
                return web.Response(status=403, text=f"the {_OWN_SCRIPT_HEADER} header is required")
            try:
                return await handler(request)
            except ValidationError:
                return web.Response(status=400, text="the request is malformed")
            except tuple(_STATUSES) as error:
                status = next(code for kind, code in _STATUSES.items() if isinstance(error, kind))
                return web.Response(status=status, text=str(error))

        async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
            response.headers.update(_HEADERS)

        app.middlewares.append(check)
        app.on_response_prepare.append(add_headers)


def _is_address(request: web.Request) -> bool:
    try:
        return request.url.host == "localhost" or bool(ipaddress.ip_address(request.url.host or ""))
    except ValueError:
        return False
