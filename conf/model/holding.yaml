defaults:
  - opening
  - _self_

marker: 本院认为
