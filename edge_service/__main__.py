from edge_service.cli import main

main()
