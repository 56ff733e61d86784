"""The dataset screens."""
