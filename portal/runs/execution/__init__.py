"""The worker's job, and the engine's database adapters."""
