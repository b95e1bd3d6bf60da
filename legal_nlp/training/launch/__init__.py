"""Where and how jobs run: Hydra's application and launchers, devices, processes and loggers."""
