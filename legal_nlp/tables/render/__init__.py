"""Show a table: in the terminal, as Markdown, CSV, LaTeX, HTML or plots, and in wandb."""
