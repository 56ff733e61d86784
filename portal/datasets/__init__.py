"""Examples, stored in numbered dataset versions with digests."""
