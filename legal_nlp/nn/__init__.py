"""The encoder, and the blocks that papers share."""
