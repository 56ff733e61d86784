"""The statistics of a verdict. All functions are pure."""
