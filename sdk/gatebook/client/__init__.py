"""The HTTP client behind the pipeline commands. It needs neither Flask nor the numeric libraries."""
