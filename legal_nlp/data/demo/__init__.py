"""Fictional cases for the demo profile. Every name, place and event is made up."""
