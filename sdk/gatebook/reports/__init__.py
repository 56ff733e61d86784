"""A run's outcome as metrics, explanations and terminal output."""
