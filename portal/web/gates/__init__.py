"""The gate screens."""
