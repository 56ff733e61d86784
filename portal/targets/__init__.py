"""Evaluation targets: connections, target versions, recorded outputs and test requests."""
