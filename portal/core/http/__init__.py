"""This installation's base URL and egress policy."""
