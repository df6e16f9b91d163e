"""PyTorch operators, ``torch.ops.twincv``, with their shape functions.

Under ``torch.compile`` and ``torch.export``, twincv's plans and functions turn into these by
themselves. Import this module before you load a program that was exported with them.

Exported programs name the operators, so their arguments only grow at the end, with defaults.
"""

from twincv.ops import _detection, _images, _plans  # noqa: F401
