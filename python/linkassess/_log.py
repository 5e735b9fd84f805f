"""The one logger, whose name is public."""

import logging

logger = logging.getLogger("linkassess")
