"""Where a model's encoders run."""

from typing import Literal, get_args

from comity.errors import ComityError, InputError
from comity.model.model import Model

Device = Literal["cpu", "cuda"]


def on_device(model: Model, device: Device) -> Model:
    if device not in get_args(Device):
        raise InputError(f"The device {device!r} is not one of {', '.join(get_args(Device))}.")
    if device == "cpu":
        return model
    try:
        from comity.model.gpu import on_gpu
    except ModuleNotFoundError as error:
        raise ComityError(
            f"The device cuda needs {error.name}. In Comity's folder, run: pip install '.[gpu]'"
        ) from error
    return on_gpu(model)
