_target_: legal_nlp.papers.cjrc.datamodule.CjrcDataModule
batch_size: 16
drop_missed: false # leave out the windows that miss their answer; false: label them unanswerable
add_missed: false # when all of a question's windows miss its answer, add one that holds it
fraction: 1.0 # of the training judgments
