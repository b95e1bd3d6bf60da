"""Lightning callbacks. FGM, which users import by itself, is `legal_nlp.training.fgm`."""
