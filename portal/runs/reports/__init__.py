"""Reports, exports and trends."""
