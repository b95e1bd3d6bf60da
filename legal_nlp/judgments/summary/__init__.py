"""A summary in labelled parts. The structure says whose words are whose, and a model which of them matter."""
