"""Print every script's flags, verbs and choices as JSON, hidden ones too: python script_flags.py CHECKOUT"""

import argparse
import json
import runpy
import sys
from pathlib import Path


class ParserReady(Exception):
    """Stops a script as soon as it would read its arguments."""


def stop(parser, *_arguments, **_options):
    raise ParserReady(parser)


def spellings(parser):
    for action in parser._actions:
        yield from action.option_strings
        for choice in action.choices or ():
            yield " ".join([*action.option_strings[-1:], str(choice)])
            if isinstance(action, argparse._SubParsersAction):
                yield from (f"{choice} {each}" for each in spellings(action.choices[choice]))


def flags(script):
    try:
        runpy.run_path(str(script))["main"](["--help"])
    except ParserReady as ready:
        return sorted(set(spellings(ready.args[0])) - {"-h"})
    raise SystemExit(f"{script} has no parser")


if __name__ == "__main__":
    folder = Path(sys.argv[1]) / "bin"
    sys.path.insert(0, str(folder))
    argparse.ArgumentParser.parse_args = argparse.ArgumentParser.parse_intermixed_args = stop
    scripts = [path for path in sorted(folder.iterdir()) if path.name != "parley" and path.name[0] != "_"]
    print(json.dumps({script.name: flags(script) for script in scripts}))
