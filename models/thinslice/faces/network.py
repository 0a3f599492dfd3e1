"""dlib's CNN face detector, run by ONNX Runtime. Inside dlib, it takes over ten times as long.

The graph is written directly, and not exported from torch as the encoders are, because it runs in
the decoders, which don't load torch.
"""

import importlib.util
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from thinslice.core.traits import Floats, Pixels

WINDOW = 80  # pixels; the side of the faces that it was trained to find
STRIDE, FIRST = 8, 14.5  # score `i` is for the window whose middle is at `FIRST + STRIDE * i`
MEAN_COLOUR = np.array([122.782, 117.001, 104.298], np.float32)
# Each convolution's output channels, side, stride and padding.
LAYERS = (
    *((channels, 5, 2, 0) for channels in (16, 32, 32)),
    *[(45, 5, 1, 2)] * 3,
    (1, 9, 1, 4),
)


def face_scores(picture: Pixels, margin: int = 0) -> Floats:
    """A grid of scores, which are above 0 where a face of about `WINDOW` pixels is. The picture is
    first given a grey `margin`, so that faces at its edge are found."""
    height, width = picture.shape[:2]
    planes = np.zeros((1, 3, height + 2 * margin, width + 2 * margin), np.float32)
    inside = planes[0, :, margin : margin + height, margin : margin + width]
    np.subtract(picture.transpose(2, 0, 1), MEAN_COLOUR[:, None, None], out=inside)
    return _session().run(None, {"0": planes})[0][0, 0]


def dlib_weights(name: str) -> str:
    # Importing the package would need pkg_resources, which setuptools no longer has.
    spec = importlib.util.find_spec("face_recognition_models")
    assert spec and spec.origin
    return str(Path(spec.origin).parent / "models" / name)


@cache
def _session() -> onnxruntime.InferenceSession:
    nodes, weights = [], []
    for index, (kernel, bias) in enumerate(_convolutions()):
        _, _, stride, padding = LAYERS[index]
        inputs, output = [f"{index}", f"kernel{index}", f"bias{index}"], f"sum{index}"
        weights += map(numpy_helper.from_array, (kernel, bias), inputs[1:])
        nodes += [
            helper.make_node("Conv", inputs, [output], strides=[stride] * 2, pads=[padding] * 4),
            helper.make_node("Relu", [output], [f"{index + 1}"]),
        ]
    first = helper.make_tensor_value_info("0", TensorProto.FLOAT, [1, 3, "height", "width"])
    last = helper.make_tensor_value_info(output, TensorProto.FLOAT, [1, 1, "rows", "columns"])
    graph = helper.make_graph(nodes[:-1], "faces", [first], [last], weights)
    model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 20)])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # a forked decoder would wait for threads that it lacks
    options.enable_mem_pattern = False  # it would keep a plan for every size of picture
    return onnxruntime.InferenceSession(
        model.SerializeToString(), options, providers=["CPUExecutionProvider"]
    )


def _convolutions() -> list[tuple[Floats, Floats]]:
    """Each one's kernel and bias, with the normalisation that follows it folded in."""
    rest = Path(dlib_weights("mmod_human_face_detector.dat")).read_bytes()

    def read(samples: int, channels: int = 1) -> Floats:
        """The next tensor of this shape. dlib writes a version, the shape, and then raw floats."""
        nonlocal rest
        header = b"".join(map(_dlib_integer, (2, samples, channels, 1, 1)))
        rest = rest[rest.index(header) + len(header) :]
        return np.frombuffer(rest, "<f4", samples * channels)

    convolutions, inputs = [], 3
    for outputs, side, _, _ in LAYERS:
        kernel, bias = np.split(read(outputs * (inputs * side * side + 1)), [-outputs])
        kernel = kernel.reshape(outputs, inputs, side, side) / (256 if inputs == 3 else 1)
        if outputs > 1:
            gain, offset = np.split(read(2 * outputs), 2)
            *_, mean, variance = (read(1, outputs) for _ in range(4))  # after the last batch's two
            gain = gain / np.sqrt(variance + np.float32(1e-4))
            kernel, bias = kernel * gain[:, None, None, None], (bias - mean) * gain + offset
        convolutions.append((kernel, bias))
        inputs = outputs
    return convolutions


def _dlib_integer(value: int) -> bytes:
    size = (value.bit_length() + 7) // 8
    return bytes([size]) + value.to_bytes(size, "little")
