"""`python -m okstra_ctl.convergence` is `okstra convergence`."""

import runpy
import sys

if __name__ == "__main__":
    sys.argv.insert(1, "convergence")
    runpy.run_module("okstra_ctl.cli", run_name="__main__")
