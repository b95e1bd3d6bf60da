_target_: legal_nlp.papers.transformer_g.datamodule.Cail2020DataModule
batch_size: 16
placement: first # the occurrence of a span answer that is the label: first, or support for the first inside the support
one_window: false # train only on each question's best window
