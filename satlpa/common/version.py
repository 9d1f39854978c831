"""The version of satlpa."""

__version__ = "0.4.0.dev0"
