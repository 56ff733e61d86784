"""The suite screens."""
