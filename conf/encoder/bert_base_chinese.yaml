_target_: legal_nlp.nn.sources.Pretrained
name: google-bert/bert-base-chinese # any Hugging Face encoder, by name or folder
revision: null
tokenizer: null # null: its own; or another model's, by name or folder
layers: null # null: all of them
frozen: 0 # lower layers that are not trained
lora: null # the rank of LoRA adapters to train in place of the weights
dropout: null # null: the model's own
lowercase: false
fast: true # false: train on the forward pass of transformers itself
