"""Sensor drivers and reading checks. Imports nothing from `edge`."""
