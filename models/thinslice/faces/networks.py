"""dlib's face detector and face recognition network, run by ONNX Runtime.

dlib's own wheel takes over ten times as long. The graphs are written directly, and not exported
from torch as the encoders are, because they run in the decoders, which don't load torch.
"""

from functools import cache
from typing import Any

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from thinslice.core.traits import Floats, Pixels
from thinslice.faces.weights import MEAN_COLOUR, Convolution, detector_layers, recognition_layers

WINDOW = 80  # pixels; the side of the faces that the detector was trained to find
STRIDE, FIRST = 8, 14.5  # score `i` is for the window whose middle is at `FIRST + STRIDE * i`
CHIP_SIDE = 150  # pixels; the recognition network's input


def face_scores(picture: Pixels, margin: int = 0) -> Floats:
    """A grid of scores, which are above 0 where a face of about `WINDOW` pixels is. The picture,
    in colour or grey, is first given a `margin`, so that faces at its edge are found."""
    return _run(_detector(), picture, margin)[0, 0]


def face_descriptor(chip: Pixels) -> Floats:
    """128 numbers, which lie near each other for one person's faces."""
    return _run(_recogniser(), chip, 0)[0]


def warm_up() -> None:
    _detector()
    _recogniser()


def _run(session: onnxruntime.InferenceSession, picture: Pixels, margin: int) -> Floats:
    height, width = picture.shape[:2]
    planes = np.zeros((1, 3, height + 2 * margin, width + 2 * margin), np.float32)
    inside = planes[0, :, margin : margin + height, margin : margin + width]
    np.subtract(np.atleast_3d(picture).transpose(2, 0, 1), MEAN_COLOUR[:, None, None], out=inside)
    return session.run(None, {_Graph.INPUT: planes})[0]


@cache
def _detector() -> onnxruntime.InferenceSession:
    graph, values = _Graph(), _Graph.INPUT
    *hidden, last = detector_layers()
    for layer in hidden:
        values = graph.add("Relu", graph.convolve(values, layer))
    return graph.session(graph.convolve(values, last), "height", "width")


@cache
def _recogniser() -> onnxruntime.InferenceSession:
    graph, (first, blocks, projection) = _Graph(), recognition_layers()
    values = graph.add("Relu", graph.convolve(_Graph.INPUT, first))
    values, side = graph.add("MaxPool", values, kernel_shape=[3, 3], strides=[2, 2]), 35
    for one, two in blocks:
        change = graph.convolve(graph.add("Relu", graph.convolve(values, one)), two)
        if one.stride == 2:
            # dlib adds tensors of unequal shapes by padding each with zeros.
            values = graph.add("AveragePool", values, kernel_shape=[2, 2], strides=[2, 2])
            short, (outputs, inputs) = 1 - side % 2, one.kernel.shape[:2]
            change = graph.add("Pad", change, np.array([0] * 6 + [short] * 2))
            values = graph.add("Pad", values, np.array([0] * 5 + [outputs - inputs, 0, 0]))
            side //= 2
        values = graph.add("Relu", graph.add("Add", values, change))
    pooled = graph.add("Flatten", graph.add("GlobalAveragePool", values))
    return graph.session(graph.add("MatMul", pooled, projection), CHIP_SIDE, CHIP_SIDE)


class _Graph:
    """An ONNX graph of one picture, built a node at a time."""

    INPUT = "picture"

    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._weights: list[Any] = []

    def add(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        """Each input is an earlier node's name or a constant. Returns the new node's name."""
        name = str(len(self._nodes))
        names = [each if isinstance(each, str) else f"{name}.{n}" for n, each in enumerate(inputs)]
        for own, each in zip(names, inputs, strict=True):
            if not isinstance(each, str):
                self._weights.append(numpy_helper.from_array(each, own))
        self._nodes.append(helper.make_node(operator, names, [name], **attributes))
        return name

    def convolve(self, values: str, layer: Convolution) -> str:
        how = {"strides": [layer.stride] * 2, "pads": [layer.padding] * 4}
        kernel = layer.kernel / 256 if values == self.INPUT else layer.kernel
        return self.add("Conv", values, kernel, layer.bias, **how)

    def session(self, output: str, *size: int | str) -> onnxruntime.InferenceSession:
        first = helper.make_tensor_value_info(self.INPUT, TensorProto.FLOAT, [1, 3, *size])
        last = helper.make_tensor_value_info(output, TensorProto.FLOAT, None)
        graph = helper.make_graph(self._nodes, "faces", [first], [last], self._weights)
        model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 20)])
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a forked decoder would wait for threads that it lacks
        options.enable_mem_pattern = False  # it would keep a plan for every size of picture
        return onnxruntime.InferenceSession(
            model.SerializeToString(), options, providers=["CPUExecutionProvider"]
        )
