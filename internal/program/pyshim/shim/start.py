"""What simrun starts: a fork server, whose children run the program that the arguments name."""

import os
import sys

sys.path.insert(0, os.path.dirname(__file__))

from fencesim_shim import forkserver, install, program

install.everything()
entry = program.prepare(sys.argv[1:])
forkserver.preload()
forkserver.serve()
program.run(entry)
