"""DINOv2-small for the CPU: its weights as an ONNX graph that multiplies 8-bit integers.

A few channels of the network's tokens are far larger than the rest, and rounding to 8 bits would
drown the small ones. So the tokens are carried in a random orthogonal basis, which spreads the
large channels over all and changes nothing else ("QuaRot: Outlier-Free 4-Bit Inference in Rotated
LLMs"). The basis also centres them, which reduces each layer norm to a division by the length.
"""

import os
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper
from safetensors import safe_open

from faceau_gui.learning.encoders.recipe import (
    EPSILON,
    HEADS,
    LAYER_CHANNELS,
    PATCH,
    SIDE,
    WIDTH,
    orthogonal,
)

# ONNX Runtime reports its use over the network unless this is set before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

onnxruntime.disable_telemetry_events()

Array = NDArray[np.float32]

# Without VNNI, x86 adds two products in 16 bits, which larger weights would overflow.
_LARGEST_WEIGHT = 63
# The hidden units of these layers cannot be rotated, and would cause half of all the error.
_UNROUNDED_LAYERS = (0, 2)


class Int8Network:
    """Each call uses one core, and threads may call it at once."""

    batch = 1  # a batch would share one scale, so a face's features would depend on the others

    def __init__(self, folder: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        # Weights are read one by one and kept out of the graph's text, as each long step here
        # holds the interpreter, and so the window.
        with safe_open(folder / "model.safetensors", "numpy") as file:
            graph = _Graph({name: file.get_tensor(name) for name in file.keys()})  # noqa: SIM118
        model = graph.model()
        values = list(map(onnxruntime.OrtValue.ortvalue_from_numpy, graph.constants.values()))
        options.add_external_initializers(list(graph.constants), values)
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])

    def __call__(self, pixels: Array) -> Array:
        cut = pixels.reshape(-1, SIDE, PATCH, SIDE, PATCH, 3).transpose(0, 1, 3, 5, 2, 4)
        faces = cut.reshape(len(pixels), 1, SIDE**2, -1)
        return np.concatenate([self._session.run(None, {"patches": f}) for f in faces], axis=1)


class _Graph:
    """Values in the graph are known by their names. Weights are outputs × inputs."""

    def __init__(self, weights: dict[str, Array]) -> None:
        self._weights = weights
        self._nodes: list[NodeProto] = []
        self.constants: dict[str, NDArray[Any]] = {}
        rotation = orthogonal(WIDTH, seed=0)
        self._basis = rotation - rotation.mean(0)

    def model(self) -> bytes:
        tokens = [self._embedded("patches")]
        for layer in range(max(LAYER_CHANNELS)):
            tokens.append(self._layer(tokens[-1], layer))
        weight, bias = self._after_norm("layernorm", np.eye(WIDTH, dtype=np.float32), 0)
        outputs = [self._exact(self._normed(tokens[n]), weight, bias) for n in LAYER_CHANNELS]
        shape = (1, SIDE**2, 3 * PATCH**2)
        graph = helper.make_graph(
            self._nodes,
            "dinov2",
            [helper.make_tensor_value_info("patches", TensorProto.FLOAT, shape)],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            [_external(*pair) for pair in self.constants.items()],
        )
        versions = [helper.make_opsetid("", 18), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, ir_version=8, opset_imports=versions).SerializeToString()

    def _embedded(self, patches: str) -> str:
        weight, bias = self._pair("embeddings.patch_embeddings.projection")
        first, places = np.split(self._weights["embeddings.position_embeddings"][0], [1])
        maps = places.T.reshape(WIDTH, round(len(places) ** 0.5), -1)
        resized = [cv2.resize(m, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC) for m in maps]
        bias = bias + np.reshape(resized, (WIDTH, -1)).T
        tokens = self._exact(patches, self._basis.T @ weight.reshape(WIDTH, -1), bias @ self._basis)
        whole_face = (self._weights["embeddings.cls_token"] + first) @ self._basis
        return self._node("Concat", whole_face, tokens, axis=1)

    def _layer(self, tokens: str, layer: int) -> str:
        name = f"encoder.layer.{layer}"
        normed, roles = self._normed(tokens), []
        for role in ("query", "key", "value"):
            pair = self._pair(f"{name}.attention.attention.{role}")
            roles.append(self._rounded(normed, *self._after_norm(f"{name}.norm1", *pair)))
        attended = self._node("com.microsoft.MultiHeadAttention", *roles, num_heads=HEADS)
        pair = self._onto_tokens(f"{name}.attention.output.dense", f"{name}.layer_scale1")
        tokens = self._node("Add", tokens, self._rounded(attended, *pair))

        pair = self._after_norm(f"{name}.norm2", *self._pair(f"{name}.mlp.fc1"))
        hidden = self._node("com.microsoft.FastGelu", self._rounded(self._normed(tokens), *pair))
        pair = self._onto_tokens(f"{name}.mlp.fc2", f"{name}.layer_scale2")
        linear = self._exact if layer in _UNROUNDED_LAYERS else self._rounded
        return self._node("Add", tokens, linear(hidden, *pair))

    def _pair(self, name: str) -> tuple[Array, Array]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    def _after_norm(self, norm: str, weight: Array, bias: Array | float) -> tuple[Array, Array]:
        """A linear map that takes in the norm's own scale and shift, and leaves the basis."""
        scale, shift = self._pair(norm)
        return (weight * scale) @ self._basis, weight @ shift + bias

    def _onto_tokens(self, linear: str, layer_scale: str) -> tuple[Array, Array]:
        weight, bias = self._pair(linear)
        into_basis = self._basis.T * self._weights[f"{layer_scale}.lambda1"]
        return into_basis @ weight, into_basis @ bias

    def _normed(self, tokens: str) -> str:
        ones = np.ones(WIDTH, np.float32)
        return self._node("SimplifiedLayerNormalization", tokens, ones, epsilon=EPSILON)

    def _exact(self, values: str, weight: Array, bias: Array) -> str:
        return self._node("Add", self._node("MatMul", values, weight.T), bias)

    def _rounded(self, values: str, weight: Array, bias: Array) -> str:
        steps = np.abs(weight).max(1) / _LARGEST_WEIGHT
        whole = np.round(weight.T / steps).astype(np.int8)
        return self._node("com.microsoft.DynamicQuantizeMatMul", values, whole, steps, "", bias)

    def _node(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        domain, _, kind = operator.rpartition(".")
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        output = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def _constant(self, values: NDArray[Any]) -> str:
        self.constants[name := f"constant{len(self.constants)}"] = np.ascontiguousarray(values)
        return name


def _external(name: str, values: NDArray[Any]) -> TensorProto:
    """A constant that the session's options give. Its location is required, but never opened."""
    return TensorProto(
        name=name,
        dims=values.shape,
        data_type=helper.np_dtype_to_tensor_dtype(values.dtype),
        data_location=TensorProto.EXTERNAL,
        external_data=[{"key": "location", "value": name}],
    )
