"""The gRPC server: our services, KServe's, health and reflection, on one port."""

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from edge_service.access import Access
from edge_service.addresses import with_port
from edge_service.credential_files import CA_FILE, CERTIFICATE_FILE, KEY_FILE, read_credential
from edge_service.errors import BergwatchError
from edge_service.limits import LINK_OPTIONS, MAX_QUEUED_CALLS, MAX_STREAMS
from edge_service.rpc.classify_service import ClassifyService
from edge_service.rpc.handlers import TokenGate, bind
from edge_service.rpc.inference_service import InferenceService
from edge_service.rpc.watch_service import WatchService
from edge_service.watch.core import Watch

_OPTIONS = (
    *LINK_OPTIONS,
    ("grpc.so_reuseport", 0),  # or a second daemon would silently take half the clients
    ("grpc.http2.min_ping_interval_without_data_ms", 5_000),
    ("grpc.keepalive_permit_without_calls", 1),
)


class RpcServer:
    """Binds at once, so that a busy port is found before anything else is touched."""

    def __init__(self, address: str, access: Access) -> None:
        access.require_safe(address)
        self._access, self._health = access, health.aio.HealthServicer()
        folder, by_certificate = access.settings.credentials, access.settings.client_certificates
        self._server = grpc.aio.server(
            interceptors=[TokenGate(access)] if folder and not by_certificate else [],
            options=_OPTIONS,
            maximum_concurrent_rpcs=MAX_STREAMS + 2 * MAX_QUEUED_CALLS,
        )
        try:
            if folder is None:
                port = self._server.add_insecure_port(address)
            else:
                key, certificate, authority = (
                    read_credential(folder, name) for name in (KEY_FILE, CERTIFICATE_FILE, CA_FILE)
                )
                tls = grpc.ssl_server_credentials(
                    [(key, certificate)], authority if by_certificate else None, by_certificate
                )
                port = self._server.add_secure_port(address, tls)
        except RuntimeError:
            raise BergwatchError(
                f"cannot listen on {address}: the port is in use, or the address is not this "
                "machine's" + (", or the certificate is damaged" if folder else "")
            ) from None
        self.address = with_port(address, port)

    async def start(self, watch: Watch) -> None:
        services = (WatchService(watch), ClassifyService(watch), InferenceService(watch))
        self._server.add_generic_rpc_handlers(
            [bind(s.descriptor, s, self._access) for s in services]
        )
        names = [service.descriptor.full_name for service in services]
        for name in names:
            await self._health.set(name, health_pb2.HealthCheckResponse.SERVING)
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        listed = [*names, health.SERVICE_NAME, reflection.SERVICE_NAME]
        reflection.enable_server_reflection(listed, self._server)
        await self._server.start()

    async def stop(self) -> None:
        await self._health.enter_graceful_shutdown()
        await self._server.stop(grace=0.5)
