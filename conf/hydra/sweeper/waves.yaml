_target_: hydra_plugins.legal_nlp_waves.WaveSweeper
max_batch_size: null
params: null
