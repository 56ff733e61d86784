"""Tenants, projects, users and authentication."""
