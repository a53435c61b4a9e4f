from fernery.cli import main

main()
