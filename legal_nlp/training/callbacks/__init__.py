"""The Lightning callbacks that a fit uses. FGM, which users import by itself, is in `legal_nlp.training.fgm`."""
