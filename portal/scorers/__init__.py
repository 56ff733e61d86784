"""A tenant's registered scorers and their versions."""
