"""Shared infrastructure: settings, the database, permissions, secrets, jobs and the egress policy."""
