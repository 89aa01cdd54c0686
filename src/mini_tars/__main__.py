"""`python -m mini_tars`, which is the `mini-tars` command."""

from mini_tars.cli import main

raise SystemExit(main())
