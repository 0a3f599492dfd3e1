"""The release of thinslice that is running, as replies and output files name it."""

from importlib.metadata import version

RELEASE = version("thinslice")
