"""The ice model's vocabulary."""

ICEBERG = "iceberg"
ANY_ICE = "any_ice"
ICE_CLASSES = (
    "brash_ice",
    "broken_ice",
    "deformed_ice",
    "floeberg",
    "floebit",
    ICEBERG,
    "ice_floe",
    "level_ice",
    "pancake_ice",
)
LABELS = (*ICE_CLASSES, ANY_ICE)
