defaults:
  - tiny
