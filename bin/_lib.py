"""Imported first by every script: puts lib/ and the bundled libraries on the path."""

import os
import sys

if sys.version_info < (3, 9):  # noqa: UP036
    sys.exit(f"parley: {sys.executable} is Python {sys.version.split()[0]}; install Parley with Python 3.9 or newer")

LIB = os.path.join(os.path.dirname(os.path.dirname(os.path.realpath(__file__))), "lib")
sys.path[:0] = [LIB, os.path.join(LIB, "vendor")]
