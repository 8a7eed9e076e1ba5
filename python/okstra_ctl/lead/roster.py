"""Choosing the team: who analyses, who groups, who writes."""

from collections import Counter

from okstra_ctl.adapters.providers import custom, registry
from okstra_ctl.adapters.providers.catalog import Role
from okstra_ctl.lifecycle.request import TeamRequest
from okstra_ctl.project.config import Settings
from okstra_ctl.project.manifest import Member, Runner, Seat
from okstra_ctl.project.refusal import Refusal

ROSTER_LIMIT = 64

_MODEL_ROLE = {
    Seat.ANALYSER: Role.ANALYSER,
    Seat.CRITIC: Role.ANALYSER,
    Seat.LEAD: Role.LEAD,
    Seat.WRITER: Role.WRITER,
    Seat.EXECUTOR: Role.EXECUTOR,
}


def choose(wanted: TeamRequest, settings: Settings, *, with_executor: bool) -> list[Member]:
    names = wanted.workers if wanted.workers is not None else settings.workers or _at_hand(wanted)
    if not names:
        raise Refusal("--workers names no provider", "Name two or more, separated by commas.")
    if len(names) > ROSTER_LIMIT:
        problem = f"{len(names)} workers is past the roster's limit of {ROSTER_LIMIT}"
        raise Refusal(problem, "Name fewer workers.")
    models = settings.models | wanted.models

    def seat(role: Seat, name: str | None, worker_id: str | None = None) -> Member:
        provider = registry.find(name or names[0])
        native = provider.id == wanted.native_provider
        if not native:
            provider.require()
        return Member(
            worker_id=worker_id or role.value,
            role=role,
            provider=provider.id,
            model=provider.model_for(_MODEL_ROLE[role], models.get(provider.id)),
            vendor=provider.vendor,
            runner=Runner.NATIVE if native else Runner.CLI,
            scripted=provider.scripted,
            chosen=name is not None,
        )

    team = []
    seen: Counter[str] = Counter()
    for provider_id in (registry.find(name).id for name in names):
        seen[provider_id] += 1
        number = f"-{seen[provider_id]}" if seen[provider_id] > 1 else ""
        team.append(seat(Seat.ANALYSER, provider_id, f"{provider_id}-worker{number}"))
    team += [seat(Seat.LEAD, wanted.lead), seat(Seat.WRITER, wanted.writer)]
    if wanted.critic:
        team.append(seat(Seat.CRITIC, wanted.critic))
    if with_executor:
        team.append(seat(Seat.EXECUTOR, wanted.executor))
    return team


def _at_hand(wanted: TeamRequest) -> list[str]:
    found = [wanted.native_provider, *(provider.id for provider in registry.installed())]
    names = list(dict.fromkeys(name for name in found if name))
    if not names:
        hint = "Install one and sign in; `okstra doctor` says how. `okstra demo` needs none."
        if added := list(custom.files()):
            hint = f"A provider that you added must be named: --workers {','.join((added * 2)[:2])}"
        raise Refusal(
            f"no provider CLI is on PATH (looked for {', '.join(registry.BUILT_IN)})",
            hint,
        )
    return names if len(names) > 1 else names * 2
