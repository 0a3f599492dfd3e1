"""The weights of dlib's face models, read from the files of `face_recognition_models`."""

import importlib.util
from pathlib import Path
from typing import NamedTuple

import numpy as np

from thinslice.core.traits import Floats

# Both networks take a picture less this colour, and divided by 256.
MEAN_COLOUR = np.array([122.782, 117.001, 104.298], np.float32)
# Each of the detector's convolutions: its output channels, side and stride.
DETECTOR = (16, 5, 2), (32, 5, 2), (32, 5, 2), (45, 5, 1), (45, 5, 1), (45, 5, 1), (1, 9, 1)
# Each of the recognition network's residual blocks: its channels and stride.
BLOCKS = (
    *[(32, 1)] * 3,
    *[(64, 2), (64, 1), (64, 1), (64, 1)],
    *[(128, 2), (128, 1), (128, 1)],
    *[(256, 2), (256, 1), (256, 1)],
    (256, 2),
)


class Convolution(NamedTuple):
    """With the normalisation that follows it folded in."""

    kernel: Floats
    bias: Floats
    stride: int
    padding: int


def dlib_weights(name: str) -> str:
    # Importing the package would need pkg_resources, which setuptools no longer has.
    spec = importlib.util.find_spec("face_recognition_models")
    assert spec and spec.origin
    return str(Path(spec.origin).parent / "models" / name)


def detector_layers() -> list[Convolution]:
    file, layers, inputs = _File("mmod_human_face_detector.dat"), [], 3
    for outputs, side, stride in DETECTOR:
        layer = file.convolution(inputs, outputs, side, stride)
        if outputs > 1:
            gain, offset = np.split(file.tensor(2 * outputs), 2)
            # The last training batch's two statistics come first, and then the running ones.
            *_, mean, variance = (file.tensor(1, outputs) for _ in range(4))
            gain = gain / np.sqrt(variance + np.float32(1e-4))
            layer = _scaled(layer._replace(bias=layer.bias - mean), gain, offset)
        layers.append(layer)
        inputs = outputs
    return layers


def recognition_layers() -> tuple[Convolution, list[tuple[Convolution, Convolution]], Floats]:
    """The first convolution, the two of each block, and the final projection."""
    file = _File("dlib_face_recognition_resnet_model_v1.dat")

    def read(inputs: int, outputs: int, side: int, stride: int) -> Convolution:
        layer = file.convolution(inputs, outputs, side, stride)
        return _scaled(layer, *np.split(file.tensor(2 * outputs), 2))

    first, blocks, inputs = read(3, 32, 7, 2), [], 32
    for outputs, stride in BLOCKS:
        blocks.append((read(inputs, outputs, 3, stride), read(outputs, outputs, 3, 1)))
        inputs = outputs
    return first, blocks, file.tensor(inputs, 128).reshape(inputs, 128).copy()


def _scaled(layer: Convolution, gain: Floats, offset: Floats) -> Convolution:
    kernel = layer.kernel * gain[:, None, None, None]
    return layer._replace(kernel=kernel, bias=layer.bias * gain + offset)


class _File:
    """A network as dlib saves it: its layers in order, from the input onwards."""

    def __init__(self, name: str) -> None:
        self._bytes, self._position = Path(dlib_weights(name)).read_bytes(), 0

    def tensor(self, samples: int, channels: int = 1) -> Floats:
        """The next one of this shape. dlib writes a version, the shape, and then raw floats."""
        header = b""
        for number in 2, samples, channels, 1, 1:
            size = (number.bit_length() + 7) // 8
            header += bytes([size]) + number.to_bytes(size, "little")
        self._position = self._bytes.index(header, self._position) + len(header)
        return np.frombuffer(self._bytes, "<f4", samples * channels, self._position)

    def convolution(self, inputs: int, outputs: int, side: int, stride: int) -> Convolution:
        kernel, bias = np.split(self.tensor(outputs * (inputs * side * side + 1)), [-outputs])
        kernel = kernel.reshape(outputs, inputs, side, side)
        return Convolution(kernel, bias, stride, side // 2 if stride == 1 else 0)
