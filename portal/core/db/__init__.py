"""The database: session, base classes, tenancy and pagination."""
