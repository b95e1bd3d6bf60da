_target_: legal_nlp.papers.cjrc.datamodule.CjrcDataModule
batch_size: 8
drop_missed: false # leave out the windows that miss their answer, or else teach them as unanswerable
