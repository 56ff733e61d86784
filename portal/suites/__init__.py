"""Suites, their numbered versions and their approval requests."""
