from contestant.cli import main

main()
