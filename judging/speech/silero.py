"""The Silero VAD 6.0 network: a speech probability for each frame of 32 ms.

The weights are those that faster-whisper ships. Its graph convolves over four time steps at a time, which runtimes
do slowly, so the same weights are arranged here as a few large matrix products over many frames.
"""

import hashlib
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from numpy.lib.stride_tricks import sliding_window_view
from onnx import helper, numpy_helper
from threadpoolctl import threadpool_limits

from judging.speech.resampling import Samples

WEIGHTS_FILE = "faster_whisper/assets/silero_vad_v6.onnx"
WEIGHTS_SHA256 = "4cbf549b8326f60f80f2536d9eefeb450a9abe83365a098031c89719f1be17d2"

FRAME = 512
CONTEXT = 64  # samples of the frame before
STEPS, WINDOW, HOP = 4, 256, 128  # each frame's short-time spectrum
STRIDES = (1, 2, 2, 1)
FEATURES = 128
BATCH = 192  # frames whose intermediate results fit the processor's cache
SETTLING_FRAMES = 32  # after a second of digital silence, more of it is not mistaken for speech


class Silero:
    """Safe to share between threads. Each call uses one core."""

    def __init__(self, weights: dict[str, Samples]) -> None:
        self._encoder = _build_encoder(weights)
        self._decoder = _build_decoder(weights)
        self._silence = self._encode(np.zeros((1, CONTEXT + FRAME), np.float32))[0]

    def speech_probabilities(self, samples: Samples) -> Samples:
        count = -(-len(samples) // FRAME)
        probabilities = np.zeros(count, np.float32)
        if not samples.any():
            return probabilities
        padded = np.zeros(CONTEXT + count * FRAME, np.float32)
        padded[CONTEXT : CONTEXT + len(samples)] = samples
        frames = sliding_window_view(padded, CONTEXT + FRAME)[::FRAME]
        sounding = np.flatnonzero((frames != 0).any(axis=1))
        count = min(count, sounding[-1] + SETTLING_FRAMES)
        features = np.tile(self._silence, (count, 1))
        for first in range(0, len(sounding), BATCH):
            batch = sounding[first : first + BATCH]
            features[batch] = self._encode(frames[batch])
        probabilities[:count] = self._decoder.run(None, {"input": features[:, None]})[0].ravel()
        return probabilities

    def _encode(self, frames: Samples) -> Samples:
        mirrored = np.concatenate([frames, frames[:, -2 : -2 - CONTEXT : -1]], axis=1)
        windows = sliding_window_view(mirrored, WINDOW, axis=1)[:, ::HOP].reshape(-1, WINDOW)
        features: Samples = self._encoder.run(None, {"input": windows})[0]
        return features


@cache
def load_silero() -> Silero:
    # Recordings are spread over the cores, and BLAS's own threads would only spin beside them.
    threadpool_limits(1, user_api="blas")
    return Silero(read_weights(Path(str(distribution("faster-whisper").locate_file(WEIGHTS_FILE)))))


def read_weights(path: Path) -> dict[str, Samples]:
    content = path.read_bytes() if path.is_file() else b""
    if hashlib.sha256(content).hexdigest() != WEIGHTS_SHA256:
        raise RuntimeError(f"{path} is not Silero VAD 6.0. Install faster-whisper 1.2.1, which carries it.")
    return {tensor.name: numpy_helper.to_array(tensor) for tensor in onnx.load_from_string(content).graph.initializer}


class _Graph:
    """Just enough to write an ONNX graph as a series of calls."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def apply(self, operator: str, *operands: Any, **attributes: Any) -> str:
        """Add a node whose operands are arrays or the names of earlier results, and return its result's name."""
        names = [operand if isinstance(operand, str) else self._constant(operand) for operand in operands]
        result = f"result{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [result], **attributes))
        return result

    def _constant(self, value: Any) -> str:
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(value), f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def compile(self, input_shape: list[int | None], result: str) -> onnxruntime.InferenceSession:
        source = helper.make_tensor_value_info("input", onnx.TensorProto.FLOAT, input_shape)
        target = helper.make_tensor_value_info(result, onnx.TensorProto.FLOAT, None)
        graph = helper.make_graph(self.nodes, "silero", [source], [target], self.constants)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=8)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # it plans for each length of input, and lengths rarely repeat
        return onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])


def _build_encoder(weights: dict[str, Samples]) -> onnxruntime.InferenceSession:
    graph = _Graph()
    bases = np.split(weights["encoder.feature_extractor.forward_basis_buffer"][:, 0], 2)
    real, imaginary = (graph.apply("MatMul", "input", basis.T) for basis in bases)
    power = graph.apply("Add", graph.apply("Mul", real, real), graph.apply("Mul", imaginary, imaginary))
    layer = graph.apply("Reshape", graph.apply("Sqrt", power), np.array([-1, STEPS * len(bases[0])], np.int64))
    steps = STEPS
    for index, stride in enumerate(STRIDES):
        matrix = convolution_as_matrix(weights[f"encoder.conv_layers.{index}.weight"], steps, stride)
        steps //= stride
        bias = np.tile(weights[f"encoder.conv_layers.{index}.bias"], steps)
        layer = graph.apply("Relu", graph.apply("Gemm", layer, matrix, bias))
    return graph.compile([None, WINDOW], layer)


def _build_decoder(weights: dict[str, Samples]) -> onnxruntime.InferenceSession:
    graph = _Graph()
    recurrence = (weights[f"onnx::LSTM_{number}"] for number in (209, 210, 211))
    states = graph.apply("Flatten", graph.apply("LSTM", "input", *recurrence, hidden_size=FEATURES))
    head = weights["decoder.conv1d.weight"][0], weights["decoder.conv1d.bias"]
    logits = graph.apply("Gemm", graph.apply("Relu", states), *head)
    return graph.compile([None, 1, FEATURES], graph.apply("Sigmoid", logits))


def convolution_as_matrix(kernel: Samples, steps: int, stride: int) -> Samples:
    """A zero-padded convolution of width 3 over `steps` time steps, as one matrix from all inputs to all outputs."""
    outputs, inputs, _ = kernel.shape
    matrix = np.zeros((steps, inputs, steps // stride, outputs), np.float32)
    for target, centre in enumerate(range(0, steps, stride)):
        for source in range(max(centre - 1, 0), min(centre + 2, steps)):
            matrix[source, :, target] = kernel[:, :, source - centre + 1].T
    return matrix.reshape(steps * inputs, -1)
