from gatebook.providers.base import TargetConfig


class Recorded(TargetConfig):
    """Outputs produced elsewhere and uploaded."""

    kind = "recorded"
    label = "Recorded outputs"
