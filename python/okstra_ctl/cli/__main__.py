from okstra_ctl.cli.main import main

raise SystemExit(main())
