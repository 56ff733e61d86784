"""Durable jobs and the workers that execute them."""
