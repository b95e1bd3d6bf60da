"""Start jobs: the Hydra application, its sweepers and launchers, and the devices, processes and loggers of a fit."""
