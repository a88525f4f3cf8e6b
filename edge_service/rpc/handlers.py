"""Binds a servicer to its proto service: who is calling, and errors to status codes."""

import logging
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing
from typing import Any, NoReturn
from urllib.parse import unquote

import grpc
from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor
from google.protobuf.message import DecodeError
from google.protobuf.message_factory import GetMessageClass

from edge_service.access import Access, Caller, ReadOnlyError, UnknownCallerError
from edge_service.errors import InputError, LimitError, NotFoundError, RefusedError

_CODES = {
    LimitError: grpc.StatusCode.RESOURCE_EXHAUSTED,
    NotFoundError: grpc.StatusCode.NOT_FOUND,
    InputError: grpc.StatusCode.INVALID_ARGUMENT,
    DecodeError: grpc.StatusCode.INVALID_ARGUMENT,
    RefusedError: grpc.StatusCode.FAILED_PRECONDITION,
    UnknownCallerError: grpc.StatusCode.UNAUTHENTICATED,
    ReadOnlyError: grpc.StatusCode.PERMISSION_DENIED,
}

logger = logging.getLogger(__name__)


def bind(service: ServiceDescriptor, servicer: object, access: Access) -> grpc.GenericRpcHandler:
    """The servicer's methods are the service's in snake case, and take (request, caller)."""
    handlers = {}
    for method in service.methods:
        name = re.sub(r"(?<!^)(?=[A-Z])", "_", method.name).lower()
        handlers[method.name] = _handler(method, getattr(servicer, name), access)
    return grpc.method_handlers_generic_handler(service.full_name, handlers)


def _handler(method: MethodDescriptor, serve: Callable[..., Any], access: Access) -> Any:
    parse = GetMessageClass(method.input_type).FromString

    async def unary(data: bytes, context: Any) -> bytes:
        try:
            response = await serve(parse(data), _caller(access, context))
            return bytes(response.SerializeToString())
        except Exception as error:
            await _abort(context, error)

    async def stream(data: Any, context: Any) -> None:
        try:
            request = (
                (parse(part) async for part in data) if method.client_streaming else parse(data)
            )
            async with aclosing(serve(request, _caller(access, context))) as responses:
                async for response in responses:
                    _caller(access, context)  # a credential may be revoked mid-stream
                    await context.write(response.SerializeToString())
        except Exception as error:
            if not context.done():
                await _abort(context, error)

    if method.client_streaming:
        return grpc.stream_stream_rpc_method_handler(stream)
    if method.server_streaming:
        return grpc.unary_stream_rpc_method_handler(stream)
    return grpc.unary_unary_rpc_method_handler(unary)


def _token(metadata: Any) -> str:
    header = next((value for key, value in metadata or () if key == "authorization"), "")
    return str(header).removeprefix("Bearer ")


def _caller(access: Access, context: Any) -> Caller:
    if access.settings.credentials is None:
        host = unquote(context.peer()).partition(":")[2].rpartition(":")[0]
        return access.identify("", "", host)
    names = context.auth_context().get("x509_common_name") or [b""]
    return access.identify(_token(context.invocation_metadata()), names[0].decode(), "")


async def _abort(context: Any, error: Exception) -> NoReturn:
    for kind, code in _CODES.items():
        if isinstance(error, kind):
            await context.abort(code, str(error))
    logger.error("a call failed", exc_info=error)
    await context.abort(grpc.StatusCode.INTERNAL, "an internal error; see the daemon's log")
    raise AssertionError("abort raises")


class TokenGate(grpc.aio.ServerInterceptor):
    """Turns strangers away before their messages are read. Only health checks are open."""

    def __init__(self, access: Access) -> None:
        self._access = access

    async def intercept_service(
        self, continuation: Callable[[Any], Awaitable[Any]], handler_call_details: Any
    ) -> Any:
        try:
            if not handler_call_details.method.startswith("/grpc.health.v1.Health/"):
                self._access.identify(_token(handler_call_details.invocation_metadata), "", "")
        except UnknownCallerError as error:

            async def refuse(_: AsyncIterator[bytes], context: Any, why: Exception = error) -> None:
                await _abort(context, why)

            return grpc.stream_stream_rpc_method_handler(refuse)
        return await continuation(handler_call_details)
