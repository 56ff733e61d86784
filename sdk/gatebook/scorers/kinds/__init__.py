"""One module for each kind of scorer. Increment a kind's `revision` when its scores change."""
