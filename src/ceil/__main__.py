from ceil.cli import main

main()
