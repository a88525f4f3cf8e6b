"""What runs on the ship. Never imports torch."""
