"""What `canvasapi` lacks: a time limit, trying again, and keeping the token for the course's own Canvas.

The token is added here, at the last moment, so that `canvasapi` never holds it and no log or error can show it.
"""

from time import sleep
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests
from requests.adapters import HTTPAdapter

from autograder.course.errors import CourseError

PAUSES = (1, 2, 4, 8, 16, 32)  # seconds before each further try
TIMEOUT = 60


class UnsureError(CourseError):
    """A change was sent and no answer came, so Canvas may or may not have made it."""


class Transport(HTTPAdapter):
    def __init__(self, site: str, token: str) -> None:
        super().__init__()
        self._site, self._token = site, token

    def send(self, request: requests.PreparedRequest, *arguments: Any, **options: Any) -> requests.Response:
        """Only a PUT adds anything that a student sees, so every other request can be repeated blindly."""
        host, options["timeout"] = urlsplit(request.url or "").netloc, TIMEOUT
        for pause in (*PAUSES, None):
            try:
                response = super().send(self._signed(request), *arguments, **options)
                _ = response.content  # a connection can also be cut in the middle of the answer
            except requests.exceptions.SSLError:
                raise CourseError(f"No secure connection to {host} could be made. Check its certificate.") from None
            except requests.RequestException:
                fault, refused = f"The connection to {host} failed", False
            else:
                refused = _is_throttled(response)
                if not refused and response.status_code < 500:
                    return self._checked(request, response)
                fault = f"{host} is limiting requests" if refused else f"{host} answered {response.status_code}"
            if request.method == "PUT" and not refused:
                raise UnsureError(f"{fault}.")
            if pause is not None:
                sleep(pause)
        raise CourseError(f"{fault}, {len(PAUSES) + 1} times. Run the command again, and it will carry on.")

    def _signed(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        signed = request.copy()
        signed.headers.pop("Authorization", None)
        if self._is_canvas(request.url) and not _is_upload(request):
            signed.headers["Authorization"] = f"Bearer {self._token}"
        return signed

    def _checked(self, request: requests.PreparedRequest, response: requests.Response) -> requests.Response:
        response.request = request
        if _is_upload(request) and response.status_code == 201 and "Location" in response.headers:
            response.status_code = 303  # the upload's third step, which `canvasapi` takes only after a redirect
        if request.path_url.startswith("/api/v1/courses"):
            onward = response.headers["Location"] if response.is_redirect else response.links.get("next", {}).get("url")
            if onward and not self._is_canvas(onward := urljoin(request.url or "", onward)):
                raise CourseError(
                    f"{self._site} points to {_origin(onward)}, which was not given your token. If that is your "
                    "Canvas, put it in course_config.py."
                )
        return response

    def _is_canvas(self, url: str | None) -> bool:
        return _origin(url or "") == _origin(self._site)


def _origin(url: str) -> str:
    parts = urlsplit(url.lower())
    return f"{parts.scheme}://{parts.netloc.removesuffix(':443')}"


def _is_upload(request: requests.PreparedRequest) -> bool:
    return str(request.headers.get("Content-Type")).startswith("multipart/")


def _is_throttled(response: requests.Response) -> bool:
    """Older sites say so with 403, and newer ones with 429."""
    return response.status_code == 429 or (response.status_code == 403 and "Rate Limit Exceeded" in response.text)
