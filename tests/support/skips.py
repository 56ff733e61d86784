import os
from pathlib import Path

import pytest

DATA_DIRECTORY = Path(__file__).parents[3] / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA_DIRECTORY.is_dir(), reason=f"the public data sets are not in {DATA_DIRECTORY}")


def skip_for_missing_program(program_name):
    """Skip the test, or fail it in CI, where every program must be installed."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program_name} is not installed")
