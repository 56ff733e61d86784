"""The server's commands, which `pyproject.toml` registers as entry points."""
