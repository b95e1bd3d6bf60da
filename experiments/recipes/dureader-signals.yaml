title: BERT_Att with our additions
notes:
  - >-
    The last two rows share their weights. They have vectors for a document's rank and for the words that it shares with
    the question, an encoder that is trained, and on cpu a warm start on all the span questions at hand.
  - The last row may answer with 400 tokens, and gives the consensus of its 100 most probable spans.
  - Those settings were chosen by five-fold cross-validation on the training files, of which validation is one fold.
overrides: [experiment=bert_att]
profile_overrides:
  demo: [pretraining=warm_start]
  cpu: [pretraining=warm_start]
seeds: {demo: [0], cpu: [0, 1, 2], paper: [0, 1, 2]}

panels:
  - {title: BLEU-4 and ROUGE-L, metrics: [bleu4, rouge_l], splits: [validation, test]}

rows:
  - {name: first 200 characters, overrides: [baseline=lead, pretraining=none]}
  - {name: BERT_Att}
  - name: with signals
    overrides: [model.signals=true]
    profile_overrides: &trained
      cpu:
        - pretraining.data.questions=null
        - model.freeze_encoder=false
        - encoder.frozen=2
        - model.cache_frozen_layers=true
        - optimizer.lr=1e-4
        - optimizer.head_lr_scale=20
        - +trainer.limit_val_batches=0
  - name: with signals and consensus
    overrides: [model.signals=true, model.max_answer_length=400, model.consensus=100]
    profile_overrides: *trained

claims:
  - text: With all our additions BERT_Att beats no model
    higher: {row: with signals and consensus, column: test/rouge_l}
    lower: {row: first 200 characters, column: test/rouge_l}
  - text: The signals, the trained encoder and the longer warm start help
    higher: {row: with signals, column: test/rouge_l}
    lower: {row: BERT_Att, column: test/rouge_l}
  - text: Longer answers and their consensus help
    higher: {row: with signals and consensus, column: test/rouge_l}
    lower: {row: with signals, column: test/rouge_l}
