"""Which pairs in a network share more neighbours than their degrees explain."""

import lazy_loader

from linkassess._core import VERSION

__version__ = VERSION
# The stub beside this file lists the public names. Each is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
