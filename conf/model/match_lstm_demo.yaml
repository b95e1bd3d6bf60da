defaults:
  - passage_bidaf_demo
  - _self_

_target_: legal_nlp.papers.bert_att.module.MatchLstm
