# @package _global_
# For experiment=summarizer: Pointer-Generator, trained as CopyNet is. With first_stage=bertsum it is BERT+SUMOPN.
defaults:
  - copynet
  - override /model: pointer_generator_${profile}
