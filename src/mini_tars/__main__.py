from mini_tars.cli import main

raise SystemExit(main())
