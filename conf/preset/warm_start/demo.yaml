# @package _global_
pretraining:
  data: {_target_: legal_nlp.papers.bert_att.upstream.warm_start.DemoArticles}
