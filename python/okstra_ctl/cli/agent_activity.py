"""Note what an agent did in a run, or list the notes and the calls in order.

The report's record is never changed.

Example:
  okstra agent-activity append --agent lead --kind note --summary "Asked the user about C-001"
"""

import os
from argparse import ArgumentParser, Namespace

from okstra_ctl.adapters.providers.redaction import Redactor
from okstra_ctl.cli import _arguments
from okstra_ctl.cli._output import print_json
from okstra_ctl.project import files
from okstra_ctl.report import activity


def configure(parser: ArgumentParser) -> None:
    verbs = parser.add_subparsers(dest="verb", required=True)
    append = verbs.add_parser("append", help="add one note")
    append.add_argument("--agent", required=True, metavar="WORKER")
    append.add_argument("--kind", default="note", help="default: note")
    append.add_argument("--summary", required=True, metavar="TEXT")
    for verb in (append, verbs.add_parser("project", help="list notes and calls")):
        _arguments.add_run_manifest(verb)


def run(args: Namespace) -> int:
    chosen = _arguments.chosen_run(args)
    if args.verb == "project":
        print_json({"ok": True, "activities": activity.project(chosen)})
    else:
        summary = Redactor(os.environ)(files.tidy(args.summary))
        entry = activity.append(chosen, args.agent, files.tidy(args.kind), summary)
        print_json({"ok": True, "activity": entry})
    return 0
