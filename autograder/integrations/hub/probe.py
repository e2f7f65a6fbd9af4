"""Tries what a student could try. It is piped to a student's Python, so it imports nothing of ours."""

import importlib.util
import json
import os
from collections.abc import Iterator
from typing import Any


def problems(facts: dict[str, Any]) -> Iterator[str]:
    if os.getuid() == 0:
        yield "Students' servers run as root. Give each student a Unix account."
    for subject, paths in facts["secrets"].items():
        if readable := [path for path in paths if os.access(path, os.R_OK)]:
            yield subject.format(readable[0])
    if (found := importlib.util.find_spec("autograder")) is not None:
        for folder in found.submodule_search_locations or []:
            if os.access(os.path.join(folder, "exercises"), os.R_OK):
                yield f"A student can import the references from {folder}. Give students an environment without it."
    homes = [home for home in facts["homes"] if home != os.path.expanduser("~") and os.access(home, os.X_OK)]
    if homes:
        yield f"A student can enter {len(homes)} other students' homes, such as {homes[0]}. Make each mode 700."
    yield from _exchange_problems(facts["exchange"], facts["course_id"])
    needed = ("nbgrader", "numpy", "matplotlib", "ipywidgets")
    if missing := [name for name in needed if importlib.util.find_spec(name) is None]:
        yield f"The students' environment lacks {', '.join(missing)}."
    if "nbgrader" not in missing:
        yield from _jupyter_problems(facts)


def _exchange_problems(root: str, course_id: str) -> Iterator[str]:
    course = os.path.join(root, course_id)
    inbound, outbound, feedback = (os.path.join(course, name) for name in ("inbound", "outbound", "feedback"))
    if not os.access(root, os.W_OK | os.X_OK):
        yield f"Students cannot write to the exchange {root}, so nbgrader will refuse them. Make it mode 1777."
    elif not os.access(inbound, os.W_OK | os.X_OK):
        yield f"Students cannot submit, because they cannot write to {inbound}. Releasing an assignment makes it."
    for folder in (root, inbound):
        if os.access(folder, os.W_OK) and not os.stat(folder).st_mode & 0o1000:
            yield f"A student can remove or replace what others put in {folder}. Run: chmod +t {folder}"
    for folder in (inbound, feedback):
        if os.access(folder, os.R_OK):
            yield f"A student can list {folder}, and so read classmates' work. Run: chmod go-r {folder}"
    for folder in (course, outbound, feedback):
        if os.access(folder, os.W_OK):
            yield f"A student can write to {folder}. Give it to the grader's account, and run: chmod go-w {folder}"


def _jupyter_problems(facts: dict[str, Any]) -> Iterator[str]:
    from jupyter_core.paths import jupyter_config_path
    from jupyter_server.extension.config import ExtensionConfigManager
    from jupyterlab_server.config import get_static_page_config
    from nbgrader.apps.baseapp import NbGrader
    from nbgrader.exchange.default import Exchange

    app = NbGrader()
    app.load_config_file()
    root = Exchange(config=app.config).root
    if os.path.realpath(root) != os.path.realpath(facts["exchange"]):
        yield f"Students' nbgrader uses the exchange {root}. Set c.Exchange.root = {facts['exchange']!r} for them."
    manager: Any = ExtensionConfigManager(read_config_path=jupyter_config_path())
    served = manager.get_jpserver_extensions()
    disabled = get_static_page_config(level="all").get("disabledExtensions", {})
    shown = [name for name in facts["server_extensions"] if served.get(name)]
    if shown := shown + [name for name in facts["lab_extensions"] if not disabled.get(name)]:
        yield f"Students have the staff's extensions. Disable these for them: {', '.join(shown)}"


def report(facts: str) -> None:
    print("\n" + json.dumps(list(problems(json.loads(facts)))))
