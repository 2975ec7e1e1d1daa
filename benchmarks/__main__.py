"""Times the command line and the language server beside their peers: `python -m benchmarks`."""

import argparse

from benchmarks import command_line, editor

parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
parser.add_argument("--only", choices=(*command_line.SECTIONS, "editor"), action="append", help="may be repeated")
command_line.add_arguments(parser)
options = parser.parse_args()
for name, section in command_line.SECTIONS.items():
    if not options.only or name in options.only:
        section(options)
if not options.only or "editor" in options.only:
    editor.main([f"--corpus={language}={folder}" for language, folder in options.corpus])
