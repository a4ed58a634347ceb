"""How ``skl2onnx.to_onnx`` finds the converter of ``ECOCClassifier``, with no registration."""

import sys
from abc import ABCMeta


class Convertible(ABCMeta):
    """A class that registers its converter when skl2onnx looks it up.

    Inside ``CalibratedClassifierCV`` and other wrappers, skl2onnx asks the estimator nothing. It
    only looks for its class in a dict, which hashes the class. Registering on import instead would
    cost every user most of a second, to import skl2onnx.
    """

    def __hash__(cls) -> int:
        imported = hasattr(sys.modules.get("skl2onnx"), "update_registered_converter")
        if imported and "_registered" not in vars(cls):
            # Set first, because registering hashes the class too.
            cls._registered = True
            from .skl2onnx_converter import register

            register(cls)
        return type.__hash__(cls)
