"""Deciding approval requests, and activating suite versions."""
