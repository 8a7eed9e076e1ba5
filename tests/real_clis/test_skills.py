import json

import pytest

from support import real_cli


@pytest.mark.parametrize("cli", [real_cli.Claude(), real_cli.Codex()], ids=lambda cli: cli.name)
def test_the_host_lists_the_installed_skills_to_its_model(trial):
    installed = json.loads(trial.okstra("install", "--host", trial.cli.name, "--json").stdout)
    skills = {path.split("/")[-2] for path in installed["written"]}
    assert len(skills) == 13
    trial.as_a_user("Which skills do you have?")
    sent = json.dumps([exchange.request for exchange in trial.server.work])
    assert {skill for skill in skills if skill not in sent} == set()
