"""The scorer screens."""
