"""Suite definitions: validation, example selection, digests, diffs and files."""
