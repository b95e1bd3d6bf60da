"""Chinese legal reading papers as LightningModules, with tables that reproduce in one command."""

__version__ = "0.1.0"
