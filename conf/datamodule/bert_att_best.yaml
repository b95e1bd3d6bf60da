_target_: legal_nlp.papers.bert_att.best.module.RunDataModule
batch_size: 16
most_questions: ${oc.select:'question_limits[${oc.select:data.train.0}]',null} # null: all. See config.yaml
