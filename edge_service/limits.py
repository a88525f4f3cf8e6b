"""The service's stated limits, and the link timings that both of its ends must agree on."""

DEFAULT_ADDRESS = "127.0.0.1:50051"

MAX_MESSAGE_BYTES = 64 * 2**20
MAX_BATCH = 1024
MAX_STREAMS = 512
MAX_QUEUED_CALLS = 256
MAX_QUEUED_BYTES = 256 * 2**20
MAX_PAGE = 1000

HEARTBEAT_S = 5.0
LINK_DEAD_AFTER_S = 20.0
"""Four missed heartbeats: a satellite link can stall for several seconds and recover."""

LINK_OPTIONS = (
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    ("grpc.keepalive_time_ms", 20_000),
    ("grpc.keepalive_timeout_ms", 30_000),
    ("grpc.http2.ping_timeout_ms", 30_000),
    ("grpc.http2.max_pings_without_data", 0),
)
