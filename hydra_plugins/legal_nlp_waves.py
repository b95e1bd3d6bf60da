"""The sweeper of `legal-nlp train -m`. Hydra takes plugins from this namespace alone."""

from typing import Any

from hydra.plugins.sweeper import Sweeper


class WaveSweeper(Sweeper):
    """Hydra's grid sweep, launched in waves so that a step which jobs share is made once, before them."""

    def __init__(self, max_batch_size: int | None = None, params: dict[str, str] | None = None) -> None:
        from legal_nlp.training.launching.hydra_internals import grid_sweeper  # every Hydra application imports this

        self.grid = grid_sweeper(max_batch_size, params)

    def setup(self, *, hydra_context: Any, task_function: Any, config: Any) -> None:
        from legal_nlp.training.launching.sweep import WaveLauncher

        self.grid.setup(hydra_context=hydra_context, task_function=task_function, config=config)
        self.grid.launcher = WaveLauncher(self.grid.launcher, hydra_context, config)

    def sweep(self, arguments: list[str]) -> Any:
        return self.grid.sweep(arguments)
