"""Errors, limits, JSON and text, which every other package uses."""
