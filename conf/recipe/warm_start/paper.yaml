# The paper has none, and with all of DuReader there is no need of one.
defaults:
  - cpu@_here_
