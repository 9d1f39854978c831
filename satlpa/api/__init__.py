"""The functions that put the layers together, for the command line and for Python."""
