"""Models: aliases, each role's default, and list prices."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum

from okstra_ctl.adapters.providers.outcome import Usage

CLI_DEFAULT = "default"
"""Passes no model, so the CLI uses the one that its user configured."""


class Role(StrEnum):
    ANALYSER = "analyser"
    LEAD = "lead"
    WRITER = "writer"
    EXECUTOR = "executor"


@dataclass(frozen=True)
class _Models:
    default: str = CLI_DEFAULT
    by_role: Mapping[Role, str] = field(default_factory=dict)
    aliases: Mapping[str, str] = field(default_factory=dict)


# The names are those that each CLI lists. Claude and Gemini resolve short names themselves.
_MODELS = {
    "claude": _Models(
        "opus",
        {Role.LEAD: "sonnet", Role.WRITER: "sonnet"},
        {name: name for name in ("fable", "opus", "sonnet", "haiku")},
    ),
    "codex": _Models(
        "gpt-6.2-sol",
        aliases={
            "astra": "gpt-6.3-astra",
            "sol": "gpt-6.2-sol",
            "terra": "gpt-6.1-terra",
            "luna": "gpt-6-luna",
        },
    ),
    "gemini": _Models(
        "pro", {Role.LEAD: "flash"}, {name: name for name in ("pro", "flash", "flash-lite")}
    ),
    "grok": _Models("grok-4.6"),
}


@dataclass(frozen=True)
class Price:
    """US dollars for a million tokens."""

    input: float
    cache_read: float
    output: float
    cache_write: float | None = None
    """None where writing the cache costs the same as other input."""


PRICES_READ = date(2026, 12, 25)
PRICES_SOURCE = "the price table of LiteLLM 1.114.2"

# Standard rates, without the surcharge on very long contexts. Claude Code prices its own calls.
PRICES: Mapping[str, Price] = {
    "gpt-6.2-astra": Price(8.0, 0.4, 40.0, 10.0),
    "gpt-6.2-sol": Price(2.0, 0.1, 10.0, 2.5),
    "gpt-6.1-sol": Price(2.0, 0.1, 10.0, 2.5),
    "gpt-6.1-terra": Price(1.0, 0.05, 5.0, 1.25),
    "gpt-6-astra": Price(10.0, 1.0, 50.0, 12.5),
    "gpt-6-sol": Price(2.0, 0.2, 10.0, 2.5),
    "gpt-6-luna": Price(0.1, 0.01, 0.5, 0.125),
    "gpt-5.6-sol": Price(5.0, 0.5, 30.0, 6.25),
    "gpt-5.6-terra": Price(2.0, 0.2, 12.0, 2.5),
    "gpt-5.6-luna": Price(0.2, 0.02, 1.2, 0.25),
    "gpt-5.5": Price(5.0, 0.5, 30.0),
    "gemini-3.8-flash": Price(0.75, 0.075, 3.75),
    "gemini-3.5-flash": Price(1.5, 0.15, 9.0),
    "gemini-3.5-flash-lite": Price(0.3, 0.03, 2.5),
    "gemini-3.1-pro-preview": Price(2.0, 0.2, 12.0),
    "gemini-3.1-pro-preview-customtools": Price(2.0, 0.2, 12.0),
    "gemini-3.1-flash-lite": Price(0.25, 0.025, 1.5),
    "gemini-3-flash-preview": Price(0.5, 0.05, 3.0),
    "gemini-2.5-pro": Price(1.25, 0.125, 10.0),
    "gemini-2.5-flash": Price(0.3, 0.03, 2.5),
    "grok-4.7": Price(2.0, 0.5, 6.0),
    "grok-4.6": Price(2.0, 0.5, 6.0),
    "grok-4.5": Price(2.0, 0.3, 6.0),
    "kimi-k3.1-pro": Price(2.0, 0.2, 10.0),
    "kimi-k3": Price(3.0, 0.3, 15.0),
    "kimi-k2.7-code": Price(0.95, 0.19, 4.0),
    "kimi-k2.6": Price(0.95, 0.16, 4.0),
}


def default(provider: str, role: Role) -> str:
    models = _MODELS.get(provider, _Models())
    return models.by_role.get(role, models.default)


def resolve(provider: str, name: str) -> str:
    """The model that an alias stands for. Any other name is passed on as it is."""
    return _MODELS.get(provider, _Models()).aliases.get(name.lower(), name)


def cost(model: str, usage: Usage) -> float | None:
    """The list price of `usage`, or None for a model that has none here."""
    if (price := PRICES.get(model)) is None:
        return None
    millionths = (
        usage.input_tokens * price.input
        + usage.cache_read_tokens * price.cache_read
        + usage.cache_write_tokens * (price.cache_write or price.input)
        + usage.output_tokens * price.output
    )
    return millionths / 1_000_000
