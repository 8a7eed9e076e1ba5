"""Render a run's Markdown and HTML again from its record.

Example:
  okstra render-views refunds
"""

from argparse import ArgumentParser, Namespace

from okstra_ctl.cli import _arguments, _runs
from okstra_ctl.cli._output import print_json
from okstra_ctl.report import views


def configure(parser: ArgumentParser) -> None:
    _runs.add_report(parser)
    _arguments.add_json_refusals(parser)


def run(args: Namespace) -> int:
    chosen = _runs.reported_run(args)
    views.publish(chosen)
    paths = {"reportMarkdown": chosen.report(".md"), "reportHtml": chosen.report(".html")}
    print_json({"ok": True, **paths})
    return 0
