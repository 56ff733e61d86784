"""Routing, forms and template helpers that all screens share."""
