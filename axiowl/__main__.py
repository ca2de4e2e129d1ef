from axiowl.cli.main import run

run()
