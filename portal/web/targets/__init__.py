"""The target and connection screens."""
