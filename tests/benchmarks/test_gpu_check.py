import time

import pytest

from checks import gpu


@pytest.mark.parametrize(
    ("code", "state"), [("print(1)", "passed"), ("raise SystemExit(3)", "failed"), ("while True: pass", "cut off")]
)
def test_a_part_of_the_gpu_check_reports_how_it_ended(code, state, tmp_path):
    deadline = time.monotonic() if state == "cut off" else None
    passed, section = gpu._run(gpu.GpuCheck("Part", ["-c", code]), deadline, tmp_path)
    assert (passed, section.startswith(f"## Part: {state}")) == (state == "passed", True)
