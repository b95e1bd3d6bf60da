"""Baselines that serve every paper: another system's predictions, an LLM on a server, and a fine-tuned generator."""

# The classes that a saved model of any paper may name without being trusted.
MODELS = {
    "Predictions": f"{__name__}.predictions.Predictions",
    "Llm": f"{__name__}.llm.Llm",
    "Generative": f"{__name__}.generative.Generative",
}
