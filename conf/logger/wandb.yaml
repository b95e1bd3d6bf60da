_target_: legal_nlp.training.launching.tracking.Wandb
mode: offline # or online, after `wandb login`
project: legal-nlp
entity: null
