"""The sweepers of `legal-nlp train -m`. Hydra looks for plugins only in this namespace."""

from typing import Any

from hydra.plugins.sweeper import Sweeper


class WaveSweeper(Sweeper):
    """Hydra's grid sweep, launched in waves so that a step which jobs share is made once, before them."""

    def __init__(self, max_batch_size: int | None = None, params: dict[str, str] | None = None) -> None:
        from legal_nlp.training.launch.hydra_internals import grid_sweeper  # every Hydra application imports this

        self.grid = grid_sweeper(max_batch_size, params)

    def setup(self, *, hydra_context: Any, task_function: Any, config: Any) -> None:
        from legal_nlp.training.launch.sweep import WaveLauncher

        self.grid.setup(hydra_context=hydra_context, task_function=task_function, config=config)
        self.grid.launcher = WaveLauncher(self.grid.launcher, hydra_context, config)

    def sweep(self, arguments: list[str]) -> Any:
        return self.grid.sweep(arguments)


class SearchSweeper(Sweeper):
    """A search by Optuna, whose trials are launched in waves too."""

    def __init__(self, params: dict[str, str] | None = None, **options: Any) -> None:
        self.params, self.options = [f"{key}={value}" for key, value in (params or {}).items()], options

    def setup(self, *, hydra_context: Any, task_function: Any, config: Any) -> None:
        from legal_nlp.training.launch.hydra_internals import make_launcher
        from legal_nlp.training.launch.sweep import WaveLauncher

        self.waves = WaveLauncher(make_launcher(hydra_context, config, task_function), hydra_context, config)

    def sweep(self, arguments: list[str]) -> Any:
        from legal_nlp.training.launch.search import search

        return search(self.waves, [*self.params, *arguments], self.options)
