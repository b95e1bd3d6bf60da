from legal_nlp.cli import main

raise SystemExit(main())
