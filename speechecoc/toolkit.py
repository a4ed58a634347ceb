"""What the built-in plugins share beside the documented names. It may change between releases.

The names are listed in ``toolkit.pyi`` and imported on first use.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub("speechecoc", __file__)
