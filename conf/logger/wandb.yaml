_target_: legal_nlp.training.launch.tracking.Wandb
mode: null # offline, online (after `wandb login`) or disabled. null: WANDB_MODE, online under a wandb agent, else offline
project: ${oc.env:WANDB_PROJECT,legal-nlp}
entity: ${oc.env:WANDB_ENTITY,null}
tags: [] # besides the profile, the table and WANDB_TAGS
