"""The run, report and experiment screens."""
