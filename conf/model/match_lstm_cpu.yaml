defaults:
  - passage_bidaf_cpu
  - _self_

_target_: legal_nlp.papers.bert_att.module.MatchLstm
