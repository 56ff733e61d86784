"""`gatebook demo`: a sample agent, and a portal seeded with sample data."""
