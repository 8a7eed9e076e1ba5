"""How a run tells its caller what is happening. Methods are called from many threads."""

from okstra_ctl.dispatch.team_state import Dispatch


class Progress:
    """Shows nothing; the command line overrides it."""

    def changed(self, dispatch: Dispatch) -> None:
        """A dispatch started or ended."""

    def say(self, text: str) -> None:
        """Something other than a call is under way."""
