"""Who starts the processes of a fit on several devices, and which of them this one is.

torchrun and srun start them all, each with the whole command. Otherwise Lightning does, by running its own command
again, so the job hands that one fit to a child command: `launch.child`.
"""

import os
import sys
from dataclasses import dataclass
from typing import Literal

from legal_nlp.errors import UserError
from legal_nlp.training.recipe import Devices

_LOOPBACK = {"linux": "lo", "darwin": "lo0"}
IN_CHILD = "LEGAL_NLP_CHILD"


@dataclass(frozen=True)
class RankInfo:
    """This process among a fit's. Rank 0 alone holds locks, writes files and logs."""

    started_by: Literal["job", "lightning", "torchrun", "slurm"] = "job"  # job: it has yet to start the child command
    rank: int = 0
    local_rank: int = 0


def _number(variable: str, otherwise: int = 0) -> int:
    return int(os.environ.get(variable) or otherwise)


def _slurm_tasks() -> int:
    """That srun has started. A batch script has the same variables, but is one process."""
    script = os.environ.get("ENVIRONMENT") == "BATCH" and "SLURM_STEP_ID" not in os.environ
    return (
        1 if script or "SLURM_PROCID" not in os.environ else _number("SLURM_STEP_NUM_TASKS", _number("SLURM_NTASKS", 1))
    )


def rendezvous_variables(devices: Devices) -> dict[str, str]:
    """The variables by which the child commands of all the nodes find each other."""
    if devices.nodes == 1:
        interface = os.environ.get("GLOO_SOCKET_IFNAME", _LOOPBACK.get(sys.platform))
        return {
            "NODE_RANK": "0",
            "MASTER_ADDR": "127.0.0.1",
            **({"GLOO_SOCKET_IFNAME": interface} if interface else {}),
        }
    if _slurm_tasks() == devices.nodes:
        from pytorch_lightning.plugins.environments import SLURMEnvironment

        slurm = SLURMEnvironment(auto_requeue=False)
        return {
            "NODE_RANK": str(slurm.node_rank()),
            "MASTER_ADDR": slurm.main_address,
            "MASTER_PORT": str(slurm.main_port),
        }
    names = ("NODE_RANK", "MASTER_ADDR", "MASTER_PORT")
    if not all(name in os.environ for name in names):
        raise UserError(
            f"trainer.num_nodes={devices.nodes} needs this command on each node. Start it with srun or torchrun, "
            f"or set {', '.join(names)} on each."
        )
    return {name: os.environ[name] for name in names}


def current_rank(devices: Devices) -> RankInfo:
    count, local = len(devices.numbers), _number("LOCAL_RANK")
    if IN_CHILD in os.environ:
        return RankInfo("lightning", _number("NODE_RANK") * count + local, local)
    if "TORCHELASTIC_RUN_ID" in os.environ:
        world, here = _number("WORLD_SIZE"), _number("LOCAL_WORLD_SIZE", 1)
        if (world, here) != (devices.processes, count):
            raise UserError(f"To match torchrun, give trainer.devices={here} +trainer.num_nodes={world // here}.")
        return RankInfo("torchrun", _number("RANK"), local)
    if _slurm_tasks() == devices.processes > 1:
        return RankInfo("slurm", _number("SLURM_PROCID"), _number("SLURM_LOCALID"))
    return RankInfo("job", int(rendezvous_variables(devices)["NODE_RANK"]) * count)
