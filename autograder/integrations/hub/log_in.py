"""The Hub's log-in page takes a student's id as well as their Unix account's name."""

from pathlib import Path
from typing import Any

from jupyterhub.auth import PAMAuthenticator
from traitlets import Unicode

from autograder.integrations.hub.accounts import login_for
from autograder.integrations.hub.site import Site


class RosterAuthenticator(PAMAuthenticator):  # type: ignore[misc]
    folder = Unicode(help="Where the Hub keeps its own files.").tag(config=True)

    def authenticate(self, handler: Any, data: dict[str, str]) -> Any:
        site = Site.require(Path(self.folder))  # read each time, since students are added while the Hub runs
        return super().authenticate(handler, data | {"username": login_for(data["username"], site)})
