"""`python -m codwoe_kit`, the form that launchers such as accelerate need."""

from codwoe_kit.cli import main

raise SystemExit(main())
