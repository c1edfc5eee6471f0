"""Silero's published weights, renamed and transposed for `silero.listen`."""

import numpy as np
from silero_vad import load_silero_vad

from sorilab_plugins.speech_detection.silero import Floats


def silero_weights() -> dict[str, Floats]:
    """Rounded to half precision as they will be stored, so the refiner is fitted on what ships."""
    source = {name: array.numpy() for name, array in load_silero_vad().state_dict().items()}
    weights = {
        "silero.lstm.input": source["_model.decoder.rnn.weight_ih"].T,
        "silero.lstm.hidden": source["_model.decoder.rnn.weight_hh"].T,
        "silero.lstm.bias": source["_model.decoder.rnn.bias_ih"] + source["_model.decoder.rnn.bias_hh"],
        "silero.output.weight": source["_model.decoder.decoder.2.weight"].ravel(),
        "silero.output.bias": source["_model.decoder.decoder.2.bias"],
    }
    for index in range(4):
        kernel = source[f"_model.encoder.{index}.reparam_conv.weight"]
        weights[f"silero.conv{index}.weight"] = kernel.T.reshape(-1, len(kernel))
        weights[f"silero.conv{index}.bias"] = source[f"_model.encoder.{index}.reparam_conv.bias"]
    return {name: array.astype(np.float16).astype(np.float32, order="C") for name, array in weights.items()}
