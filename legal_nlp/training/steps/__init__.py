"""The step cache. `plan` names a config's steps by their `identity`, `execute` runs one, and `store` keeps them."""
