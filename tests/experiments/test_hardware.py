import os
import subprocess
import sys

import numpy as np
import pytest

from ceil.experiments.hardware import hardware

FOUND = np.show_config(mode="dicts").get("SIMD Extensions", {}).get("found", [])


@pytest.mark.skipif(not FOUND, reason="The processor has only the baseline's instructions.")
def test_processors_of_one_name_with_other_vector_instructions_are_told_apart():
    narrower = subprocess.check_output(
        [sys.executable, "-c", "from ceil.experiments.hardware import hardware; print(hardware())"],
        env=os.environ | {"NPY_DISABLE_CPU_FEATURES": " ".join(FOUND)},
        text=True,
    )
    name, widest, *rest = hardware().rsplit(", ", 3)
    assert widest in FOUND
    assert narrower.strip() == ", ".join([name, *rest])
