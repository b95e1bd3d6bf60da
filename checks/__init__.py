"""Long checks that are run by hand. docs/faults.md and docs/paper-profile.md have their results."""
