from tecpatl.cli import main

main()
