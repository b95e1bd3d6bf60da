"""Settings for a process that is ours alone. They are made before torch is imported, and never by a library call."""

import atexit
import gc
import logging
import os


def variables() -> dict[str, str]:
    """Return the environment variables that speed torch up, but for those that the user has set."""
    wanted = {"THP_MEM_ALLOC_ENABLE": "1"}  # large tensors lie in huge pages
    wanted["USE_HUB_KERNELS"] = "0"  # or any model that transformers loads would fetch code from the hub on a GPU
    if "OMP_WAIT_POLICY" not in os.environ:
        wanted["GOMP_SPINCOUNT"] = "5000"  # idle threads would spin for so long that one busy core halves the speed
    return {name: value for name, value in wanted.items() if name not in os.environ}


def prepare_process() -> None:
    os.environ.update(variables())
    logging.raiseExceptions = False  # or a full disk would print a traceback for each line that the log file loses
    gc.set_threshold(100_000)  # importing makes many objects and no garbage
    atexit.register(gc.freeze)  # or Python would search them all for garbage as it ends
