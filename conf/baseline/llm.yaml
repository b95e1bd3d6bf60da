# @package _global_
# For any experiment: a model on an OpenAI-compatible server, whose key is in OPENAI_API_KEY. docs/other-systems.md explains.
defaults:
  - /system: any
  - /prompts: chinese
  - _self_
  - override /pretraining: none
  - override /first_stage: none

model:
  _target_: legal_nlp.systems.llm.Llm
  paper: ${paper}
  base_url: ??? # such as http://localhost:8000/v1. Every text is sent there
  name: ???
  prompt: ${oc.select:prompts.${paper},''} # with {text} and {question}
  system: null # a system message
  shots: 0 # training examples before each prompt. Each seed draws its own
  temperature: 0.7 # null: the server's own
  max_tokens: 1024 # of a reply; null: the server's own
  max_characters: null # of a text; null: all
  request: {} # further fields of the request, as in +model.request.top_p=0.9
  # Changing these asks nothing again.
  concurrency: 8
  requests_per_minute: null
  timeout: 300.0 # seconds
  retries: 6
