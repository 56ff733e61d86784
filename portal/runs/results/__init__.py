"""A run's stored results and cases."""
