"""Scorers, which score one answer."""
