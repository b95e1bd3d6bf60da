defaults:
  - passage_bidaf_paper
  - _self_

_target_: legal_nlp.papers.bert_att.module.MatchLstm
