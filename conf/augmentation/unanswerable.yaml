# @package _global_
# Section 1.2 of the CJRC reader: a generated unanswerable question for each training judgment.
defaults:
  - _self_
  - /preset/unanswerable: ${profile}

augmentation:
  _target_: legal_nlp.papers.cjrc.upstream.augmentation.GeneratedQuestions
  share: 1.0 # of the generated questions that are mixed in
  answered: ignore # count: report those that a reader answers with confidence; drop: also leave them out
  steps:
    questions:
      _target_: legal_nlp.papers.cjrc.upstream.augmentation.Generate
      fit:
        seed: 0 # so that the reader's seeds share it
        model: {_target_: legal_nlp.papers.cjrc.module.QuestionGenerator, max_question_length: 32, beam_width: 2}
        datamodule: {_target_: legal_nlp.papers.cjrc.datamodule.GeneratorDataModule, batch_size: 8}
        optimizer: {_target_: torch.optim.AdamW, weight_decay: 0.0} # plain Adam
        trainer: {limit_val_batches: 0}
    screening:
      _target_: legal_nlp.papers.cjrc.upstream.augmentation.Screen
      confidence: 0.5
      fit: # the plain reader
        seed: 0
        model: ${model}
        datamodule: ${datamodule}
        optimizer: ${optimizer}
        schedule: ${schedule}
