"""The sweeper of `legal-nlp train -m`. Hydra takes plugins from this namespace alone."""

from typing import Any

from hydra._internal.core_plugins.basic_sweeper import BasicSweeper


class WaveSweeper(BasicSweeper):
    """Hydra's grid sweep, launched in waves so that a step which jobs share is made once, before them."""

    def setup(self, *, hydra_context: Any, task_function: Any, config: Any) -> None:
        from legal_nlp.training.sweep import WaveLauncher  # every Hydra application imports this module

        super().setup(hydra_context=hydra_context, task_function=task_function, config=config)
        launcher: Any = self.launcher
        self.launcher = WaveLauncher(launcher, hydra_context, config)  # type: ignore[assignment]
