"""A network in an ONNX file as a player: `pip install onnxruntime`.

The model takes a batch of observations as float32, and may take their masks as a second input. Its
first output is the logits, and its second, which a search needs, the values from -1 to 1. Its
shapes tell which `Encoding` it was trained on, and its metadata may name the `variant`.
"""

from __future__ import annotations

import copy
import itertools
import logging
import os
import warnings
from typing import Any

import numpy as np

from draughts.boards import BaseBoard
from draughts.engines import BaseAgent
from draughts.env import Encoding
from draughts.env._checks import whole
from draughts.env._vector import Flags, Floats
from draughts.mcts import MCTSAgent
from draughts.move import Move

__all__ = ["OnnxAgent", "export"]

_FORMAT = "1"
_MINIMAX = 0.5


def export(module: Any, path: str | os.PathLike[str], encoding: Encoding) -> None:
    """Write a torch module from observations to logits, or to logits and values, for `onnx:FILE`.

    It needs `pip install torch onnx onnxscript`.
    """
    import torch

    module = copy.deepcopy(module).cpu().eval()
    example = torch.zeros(2, *encoding.observation_shape)
    outputs = module(example)
    outputs = outputs if isinstance(outputs, tuple | list) else [outputs]
    if (shape := tuple(outputs[0].shape[1:])) != (encoding.num_actions,):
        raise ValueError(
            f"the module gives logits of the shape {shape}, not ({encoding.num_actions},)"
        )
    # The exporter warns of its own internals, and of each optional package that it lacks.
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FutureWarning)
        program = torch.onnx.export(
            module,
            (example,),
            input_names=["observations"],
            output_names=["logits", "values"][: len(outputs)],
            dynamic_shapes=({0: torch.export.Dim.DYNAMIC},),
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    program.model.metadata_props.update(damier_format=_FORMAT, variant=encoding.variant)
    program.save(path, external_data=False)


class OnnxAgent(BaseAgent):
    """It plays the model's likeliest move, or searches with so many `simulations`, of which
    `leaves` are valued at once. A model of another variant or shape raises ValueError."""

    def __init__(
        self,
        model: str | os.PathLike[str],
        simulations: int = 0,
        *,
        leaves: int = 1,
        name: str | None = None,
    ) -> None:
        self._path = os.fspath(model) if isinstance(model, os.PathLike) else str(model)
        super().__init__(name or os.path.basename(self._path))
        self._options = simulations, leaves
        self._session = self._open()
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._agents: dict[str, MCTSAgent] = {}
        if whole("simulations", simulations, 0, 10**6) and len(self._session.get_outputs()) < 2:
            raise ValueError(f"{self._path} has no second output, the values that a search needs")

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen, (os.path.abspath(self._path), *self._options, self.name)

    def _open(self) -> Any:
        try:
            import onnxruntime
        except ModuleNotFoundError:
            raise ValueError(f"{self._path} needs onnxruntime: pip install onnxruntime") from None
        if not os.path.isfile(self._path):
            raise ValueError(f"{self._path}: there is no such file")
        options = onnxruntime.SessionOptions()
        # Games run side by side, and a board is too small to share out.
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        local = [name for name in onnxruntime.get_available_providers() if "Azure" not in name]
        try:
            return onnxruntime.InferenceSession(self._path, options, local)
        except Exception as error:
            raise ValueError(f"{self._path} is no ONNX model that can be run: {error}") from None

    def _network(self, observations: Floats, masks: Flags) -> tuple[Any, Any]:
        if self._session.get_inputs()[0].shape[0] == 1 and len(masks) > 1:
            rows = [self._network(observations[[row]], masks[[row]]) for row in range(len(masks))]
            return np.concatenate([row[0] for row in rows]), np.concatenate(
                [row[1] for row in rows]
            )
        inputs = dict(zip(self._inputs, (observations, masks), strict=False))
        logits, *values = self._session.run(None, inputs)
        return logits, values[0] if values else np.zeros(len(masks))

    def _encoding(self, variant: str) -> Encoding:
        known = self._session.get_modelmeta().custom_metadata_map
        if known.get("damier_format", _FORMAT) != _FORMAT:
            raise ValueError(f"{self._path} was exported by a later version of Damier")
        if (own := known.get("variant", variant)) != variant:
            raise ValueError(f"{self._path} is a model of {own}, not of {variant}")
        takes = tuple(self._session.get_inputs()[0].shape[1:])
        gives = tuple(self._session.get_outputs()[0].shape[1:])
        choices: Any = itertools.product(("flat", "planes"), ("compact", "from_to"), (False, True))
        for encoding in (Encoding(variant, *choice) for choice in choices):
            if (takes, gives) == (encoding.observation_shape, (encoding.num_actions,)):
                return encoding
        flat, planes = Encoding(variant), Encoding(variant, "planes")
        raise ValueError(
            f"{self._path} takes {takes} and gives {gives}, but {variant} has observations of"
            f" {flat.observation_shape} or {planes.observation_shape},"
            f" and ({flat.num_actions},) actions"
        )

    def _ready_for(self, variant: str) -> MCTSAgent:
        """Raise ValueError if the model is not for this variant."""
        if variant not in self._agents:
            encoding, (simulations, leaves) = self._encoding(variant), self._options
            self._agents[variant] = MCTSAgent(
                self._network,
                minimax=_MINIMAX,
                simulations=simulations,
                encoding=encoding,
                leaves=leaves,
            )
        return self._agents[variant]

    def select_move(self, board: BaseBoard) -> Move:
        """The model's move."""
        return self._ready_for(board.VARIANT).select_move(board)


def _reopen(path: str, simulations: int, leaves: int, name: str) -> OnnxAgent:
    return OnnxAgent(path, simulations, leaves=leaves, name=name)
