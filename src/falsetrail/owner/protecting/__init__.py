"""The parts of `protect`."""
