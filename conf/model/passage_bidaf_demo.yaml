defaults:
  - passage_bidaf_paper
  - _self_

paragraphs: null
width: 16
