"""Photos, chips and the labels CSV, read and written in one place."""
