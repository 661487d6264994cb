from socialbandits.cli import main

main()
