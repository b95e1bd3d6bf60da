"""A further process of a fit on several devices. It reads its order from standard input."""

import os
import signal
import sys
import threading
from pathlib import Path

import msgspec

from legal_nlp.errors import UserError, exhaustion
from legal_nlp.signals import ENDING, REQUEUE


def _end_with_the_job() -> None:
    """Standard input closes when rank 0 dies, even of SIGKILL."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def main() -> None:
    for number in [*ENDING, *REQUEUE]:  # a scheduler signals every process, and rank 0 decides
        signal.signal(number, signal.SIG_IGN)
    line = sys.stdin.buffer.readline()
    threading.Thread(target=_end_with_the_job, daemon=True).start()
    from legal_nlp.training.distributed import Order
    from legal_nlp.training.job import choose_hardware, fit_with

    order = msgspec.json.decode(line, type=Order)
    hardware = choose_hardware(order.config, order.member.rank)
    inputs = {role: Path(path) for role, path in order.inputs.items()}
    with order.member.joined(hardware):
        try:
            fit_with(order.config, inputs, Path(order.folder), hardware, None, order.member)
        except Exception as error:
            if not (explained := error if isinstance(error, UserError) else exhaustion(error)):
                raise
            print(f"Error in process {order.member.rank}: {explained}", file=sys.stderr)


if __name__ == "__main__":
    main()
