"""Long checks that are run by hand. docs/faults.md and docs/clusters.md have their results."""
