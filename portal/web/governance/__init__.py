"""The Approvals and Audit screens."""
