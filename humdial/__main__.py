from humdial.cli import main

main(prog_name="humdial")
