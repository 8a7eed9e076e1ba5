from promises import surface


def test_nothing_released_is_gone_and_everything_public_is_recorded(tmp_path, monkeypatch):
    monkeypatch.setenv("OKSTRA_HOME", str(tmp_path))
    released, current = surface.released(), surface.current()
    assert sorted(released - current) == [], "a released name must keep working"
    assert sorted(current - released) == [], "run `make promises` to release these"
