"""Read the design decisions that a plan drafts, and confirm or replace them.

A decision is stored beside the plan, which never changes. It reaches the stages that it names.

Example:
  okstra design-prep write refunds DP-001 --decision "Keep the old column" --confirmed
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from okstra_ctl.cli import _plans
from okstra_ctl.cli._arguments import text_or_file
from okstra_ctl.cli._output import print_json, print_table, say
from okstra_ctl.cli._verbs import Verbs
from okstra_ctl.lifecycle import standing
from okstra_ctl.lifecycle.planning import design_prep
from okstra_ctl.lifecycle.planning.design_prep import Preparation
from okstra_ctl.project.documents import plain
from okstra_ctl.project.refusal import UsageError


def configure(parser: ArgumentParser) -> None:
    verbs = Verbs(parser)
    _plans.add_plan(verbs.add("list", _list))
    show, write = verbs.add("show", _show), verbs.add("write", _write)
    for verb in (show, write):
        _plans.add_plan(verb, required=True)
        verb.add_argument("item", metavar="DP-NNN")
    given = write.add_mutually_exclusive_group()
    given.add_argument("--decision", metavar="TEXT", help="default: the plan's proposal")
    given.add_argument("--decision-file", type=Path, metavar="FILE", help="the same; - is stdin")
    write.add_argument("--confirmed", action="store_true", help="a person has decided this")


def _list(args: Namespace) -> None:
    """List the plan's design items"""
    items = design_prep.of(_plans.chosen(args))
    if args.json:
        print_json({"ok": True, "items": items})
    elif items:
        rows = [(item.id, item.status, _stages(item), item.topic) for item in items]
        print_table(("ITEM", "STATUS", "STAGES", "TOPIC"), rows)
    else:
        say("The plan needs no design decision.")


def _show(args: Namespace) -> None:
    """Show one item, with the decision that stands"""
    _print(args, design_prep.find(_plans.chosen(args), args.item))


def _write(args: Namespace) -> None:
    """Record a decision. Earlier ones are kept"""
    if not args.confirmed:
        hint = "Pass --confirmed once a person has made the decision."
        raise UsageError("the decision is not confirmed", hint)
    own = args.decision is not None or args.decision_file
    decision = text_or_file(args.decision, args.decision_file) if own else None
    plan = _plans.chosen(args)
    decided = design_prep.decide(plan, args.item, decision)
    standing.follow(plan.run.task)
    _print(args, decided)


def _stages(item: Preparation) -> str:
    return ", ".join(map(str, item.stage_refs))


def _print(args: Namespace, item: Preparation) -> None:
    if args.json:
        print_json({"ok": True} | plain(item))
        return
    say(f"{item.id}  {item.topic} ({item.status}; stage {_stages(item)})")
    say(f"Proposal: {item.proposal}")
    if item.decision:
        say(f"Decision: {item.decision}")
    else:
        say(f"\nAccept it: okstra design-prep write {args.plan} {item.id} --confirmed")
        say('To decide otherwise, add --decision "your words".')
