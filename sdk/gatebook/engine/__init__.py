"""The run engine: planning, the sliding window, sequential analysis and simulation."""
