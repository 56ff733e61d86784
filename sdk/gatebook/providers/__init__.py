"""Requests to targets and judges: transport, retries, throttling and the provider kinds."""
