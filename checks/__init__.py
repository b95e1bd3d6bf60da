"""Long checks that are run by hand. docs/development.md lists them."""
