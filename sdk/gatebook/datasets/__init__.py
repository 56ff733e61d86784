"""Examples: their schema, file formats, index and leakage check."""
