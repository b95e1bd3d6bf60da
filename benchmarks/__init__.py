"""`make benchmark`: the product's speed beside `transformers` and this machine's limit. See docs/speed.md."""
