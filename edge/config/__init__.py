"""The config file: finding it, reading it, and what it may hold."""
