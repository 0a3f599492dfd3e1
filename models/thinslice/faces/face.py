"""Where a face is in a picture. Points are complex numbers: `x + iy`, with y downward."""

import cmath
import math
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Face:
    """In a picture's pixels or, in a video, in frame heights. `x`, `y` is between the eyes."""

    x: float
    y: float
    size: float  # about brow to chin
    confidence: float  # the detector's score: above 0 for any face, and about 1 for a clear one
    roll: float = 0.0  # degrees clockwise, of the line through the eyes
    turn: float = 0.0  # the roll that is taken for upright when it is cut out
    yaw: float = 0.0  # how far the nose is to one side, in eye spans: 0.4 in half profile

    @property
    def eyes(self) -> complex:
        return complex(self.x, self.y)

    @property
    def centre(self) -> complex:
        return self.eyes + 0.2j * self.size * rotation(self.turn)

    @property
    def box(self) -> tuple[float, float, float, float]:
        x, y, half = self.centre.real, self.centre.imag, self.size / 2
        return x - half, y - half, x + half, y + half

    def at(self, eyes: complex) -> "Face":
        return replace(self, x=float(eyes.real), y=float(eyes.imag))

    def shifted(self, by: complex) -> "Face":
        return self.at(self.eyes + by)

    def scaled(self, factor: float) -> "Face":
        return replace(self, x=self.x * factor, y=self.y * factor, size=self.size * factor)

    def overlaps(self, other: "Face") -> bool:
        return abs(self.centre - other.centre) < 0.5 * max(self.size, other.size)


def rotation(degrees: float) -> complex:
    """Multiplying a point by this turns it clockwise."""
    return cmath.rect(1, math.radians(degrees))


def upright(roll: float, tilted: float) -> float:
    """The nearest right angle, unless `roll` is more than `tilted` degrees from that."""
    right_angle = 90.0 * round(roll / 90)
    return roll if abs(roll - right_angle) > tilted else right_angle
