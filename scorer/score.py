"""What a platform runs: score.py INPUT OUTPUT, with INPUT/res (the upload) and INPUT/ref (gold)."""

import sys
from pathlib import Path

sys.path.insert(1, str(Path(__file__).resolve().parents[1]))  # in a bundle, the kit is beside it

from codwoe_kit.hosting.program import main

raise SystemExit(main(sys.argv[1:]))
