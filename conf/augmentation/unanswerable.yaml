# Section 1.2 of the CJRC reader: a generated unanswerable question for each training judgment.
defaults:
  - _self_
  - /recipe/generator@steps.questions.fit: ${profile}

_target_: legal_nlp.papers.cjrc.augmentation.GeneratedQuestions
share: 1.0 # of the generated questions that are mixed in
answered: ignore # count: report those that a reader answers with confidence; drop: also leave them out

steps:
  questions:
    _target_: legal_nlp.papers.cjrc.augmentation.Generate
    fit:
      seed: 0 # so that the reader's seeds share it
      model:
        _target_: legal_nlp.papers.cjrc.generator.QuestionGenerator
        max_question_length: 32
        beam_width: 2
      datamodule:
        _target_: legal_nlp.papers.cjrc.generator.GeneratorDataModule
        batch_size: 8
      optimizer:
        _target_: legal_nlp.nn.optimization.Optimization
        weight_decay: 0.0 # plain Adam
      trainer:
        limit_val_batches: 0
  screening:
    _target_: legal_nlp.papers.cjrc.augmentation.Screen
    confidence: 0.5
    fit: # the plain reader
      seed: 0
      model: ${model}
      datamodule: ${datamodule}
      optimizer: ${optimizer}
