"""`python -m plyground` is the command, wherever its folder is not on `PATH`."""

import os
import sys

from ._binary import binary

os.execv(binary(), ["plyground", *sys.argv[1:]])
