defaults:
  - plain_bert
  - _self_

_target_: legal_nlp.papers.bert_att.baselines.PassageBidaf
freeze_encoder: false # train only what stands above it, on cached states
width: 150 # of one LSTM direction
dropout: 0.1
