"""Find this process's rank in a fit on several devices, and what started the fit's processes.

torchrun and srun start them all, each with the whole command. Otherwise Lightning does, by running its own command
again, so the job hands that one fit to a child command.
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
    """This process's rank in a fit. Only rank 0 holds locks, writes files and logs."""

    started_by: Literal["job", "lightning", "torchrun", "slurm"] = "job"  # job: it has yet to start the child command
    rank: int = 0
    local_rank: int = 0


def _env_int(variable: str, default: int = 0) -> int:
    return int(os.environ.get(variable) or default)


def _slurm_tasks() -> int:
    """Return the number of tasks that srun has started. A batch script has the same variables, but is one process."""
    is_batch_script = os.environ.get("ENVIRONMENT") == "BATCH" and "SLURM_STEP_ID" not in os.environ
    if is_batch_script or "SLURM_PROCID" not in os.environ:
        return 1
    return _env_int("SLURM_STEP_NUM_TASKS", _env_int("SLURM_NTASKS", 1))


def rendezvous_variables(devices: Devices) -> dict[str, str]:
    """Return the environment variables by which the child commands of all the nodes find each other."""
    if devices.nodes == 1:
        variables = {"NODE_RANK": "0", "MASTER_ADDR": "127.0.0.1"}
        if interface := os.environ.get("GLOO_SOCKET_IFNAME", _LOOPBACK.get(sys.platform)):
            variables["GLOO_SOCKET_IFNAME"] = interface
        return variables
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
    """Return this process's rank, from the environment variables of whatever started it."""
    per_node, local_rank = len(devices.numbers), _env_int("LOCAL_RANK")
    if IN_CHILD in os.environ:
        return RankInfo("lightning", _env_int("NODE_RANK") * per_node + local_rank, local_rank)
    if "TORCHELASTIC_RUN_ID" in os.environ:
        world_size, local_size = _env_int("WORLD_SIZE"), _env_int("LOCAL_WORLD_SIZE", 1)
        if (world_size, local_size) != (devices.processes, per_node):
            raise UserError(
                f"To match torchrun, give trainer.devices={local_size} +trainer.num_nodes={world_size // local_size}."
            )
        return RankInfo("torchrun", _env_int("RANK"), local_rank)
    if _slurm_tasks() == devices.processes > 1:
        return RankInfo("slurm", _env_int("SLURM_PROCID"), _env_int("SLURM_LOCALID"))
    return RankInfo("job", int(rendezvous_variables(devices)["NODE_RANK"]) * per_node)
