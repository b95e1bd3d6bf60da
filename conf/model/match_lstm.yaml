defaults:
  - passage_bidaf
  - _self_

_target_: legal_nlp.papers.bert_att.match_lstm.MatchLstm
