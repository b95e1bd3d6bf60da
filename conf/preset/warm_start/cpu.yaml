# @package _global_
pretraining:
  data:
    _target_: legal_nlp.papers.bert_att.upstream.warm_start.SquadQuestions
    root: ${paths.data}
    train: [cmrc2018/cmrc2018_public.zip/train.json, dureader_robust/dev.json]
    questions: 2000 # null: all
