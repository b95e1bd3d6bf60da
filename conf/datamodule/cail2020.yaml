_target_: legal_nlp.papers.transformer_g.datamodule.Cail2020DataModule
batch_size: 8
placement: first # which occurrence of a span answer is taught; support: the first inside the support
one_window: false # train on each question's best window alone
