from steelenv.command import main

raise SystemExit(main())
