"""The release of thinslice that is running, and what earlier ones bundled."""

from importlib.metadata import version

RELEASE = version("thinslice")
# An upgrade moves on from these models by itself. From any other, the operator must name the next.
EARLIER_BUNDLED = ("default-72770ff2e53e", "default-24412768137b", "default-0382a7d24a6f")
