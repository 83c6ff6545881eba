"""Plain `heatdash` on a machine that has other accounts."""

import os
import re
import socket
import subprocess
import sys
from types import SimpleNamespace

import pytest

from heatdash import paths
from heatdash.study import store
from heatdash.web import connections
from heatdash.web.app import create_app
from heatdash.web.owner import Owner
from tests.browser import free_port
from tests.hosting.client import eventually
from tests.hosting.servers import at_home, nginx, program, started
from tests.hosting.studies import add_study, files_of

OTHER = "nobody"
needs_root = pytest.mark.skipif(
    sys.platform != "linux" or os.geteuid() != 0,
    reason=f"only root on Linux can run a client as the account “{OTHER}”",
)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    home, port = tmp_path_factory.mktemp("shared"), free_port()
    with at_home(home):
        add_study("a")
        add_study("gone")
        store.delete("gone")
        key = store.deleted()[0].key
    home.chmod(0o755)
    command = [sys.executable, "-m", "heatdash", "--no-browser", "--port", port]
    with started(command, port, {"HEATDASH_HOME": home}, umask=0o022) as server:
        link = eventually(lambda: re.search(r"http\S+", server.log.read_text()))[0]
        yield SimpleNamespace(home=home, server=server, link=link, deleted=key)


def as_other(address, *options):
    """The status and the whole answer."""
    command = [program("curl"), "-q", "--silent", "--include", "--noproxy", "*", *options, address]
    answer = subprocess.run(command, user=OTHER, cwd="/", capture_output=True, check=True).stdout
    return int(answer.split()[1]), answer.decode(errors="replace")


@needs_root
def test_another_account_gets_only_health_and_how_to_get_in(served):
    address, before = served.server.address, files_of(served.home / "studies")
    form = ["-H", "X-Heatdash: 1", "--data-urlencode", "view=study=a"]
    form += ["--data-urlencode", f'values={{"key": "{served.deleted}"}}']
    for path in (
        "action/data.pack",
        "action/data.delete",
        "action/data.erase",
        "panel/data.people",
    ):
        assert as_other(address + path, *form)[0] == 403
    for path in ("", "login", "stimulus?study=a&name=a.png", "_dash-layout", "?key=", "?key=0"):
        status, page = as_other(address + path)
        assert status == 403 and "the account that started it" in page
    assert as_other(address + "health")[0] == 200
    assert files_of(served.home / "studies") == before and list((served.home / "trash").iterdir())
    assert served.server.client().act("data.pack", {"study": "a"}).content.startswith(b"PK")


@needs_root
def test_the_printed_link_lets_in_a_browser_that_is_not_recognised(served):
    status, answer = as_other(served.link)
    cookie = re.search(r"Set-Cookie: ([^;]+);.*HttpOnly", answer)[1]
    assert status == 303 and "Location: ./\r" in answer
    assert as_other(served.server.address + "_dash-layout", "--cookie", cookie)[0] == 200


@needs_root
def test_a_proxy_that_adds_no_header_is_another_account(served):
    block = f"; location / {{ proxy_pass {served.server.address}; proxy_http_version 1.1; }}"
    with nginx(block) as proxy:
        assert proxy.client().get("_dash-layout").status_code == 403


@pytest.mark.skipif(os.name != "posix", reason="these are POSIX permissions")
def test_the_home_and_all_that_the_server_writes_are_the_owners_alone(served):
    client, before = served.server.client(), set(served.home.rglob("*"))
    client.done("data.exclude", {"study": "a"}, {"trial": 0, "reason": "asleep"})
    client.panel("means.grid", {"study": "a"})
    written = {served.home, served.home / "key.json", *served.home.rglob("*")} - before
    assert len(written) > 3 and [one for one in written if one.stat().st_mode & 0o077] == []


@pytest.mark.skipif(os.name != "posix", reason="these are POSIX permissions")
def test_a_folder_that_every_account_shares_stays_so_and_what_is_in_it_is_closed(empty_home):
    (empty_home / "studies").mkdir(mode=0o755, parents=True)
    empty_home.chmod(0o1777)
    paths.home()
    modes = [
        one.stat().st_mode & 0o7777 for one in (empty_home, *map(store.area, ["studies", "trash"]))
    ]
    assert modes == [0o1777, 0o700, 0o700]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux is asked whose a connection is")
def test_a_connection_that_was_closed_is_nobodys():
    with socket.create_server(("127.0.0.1", 0)) as server:
        client = socket.create_connection(server.getsockname())
        ends = client.getsockname(), server.getsockname()
        assert connections.user_of(*ends) == os.geteuid()
        client.close()
        assert connections.user_of(*ends) is None


def test_where_the_system_does_not_tell_a_private_file_carries_the_key(empty_home, monkeypatch):
    monkeypatch.setattr(connections, "user_of", lambda client, server: None)
    browser = create_app(owner=Owner("127.0.0.1")).server.test_client()
    browser.environ_base["REMOTE_PORT"] = "50000"
    assert browser.get("/means").status_code == 403
    opened = Owner("127.0.0.1").first_page("http://localhost/means")  # as after a restart
    assert opened == (empty_home / "open.html").as_uri()
    link = re.search(r'url=([^"]+)', (empty_home / "open.html").read_text())[1]
    assert browser.get(link).location == "./means"
    assert browser.get("/means").status_code == 200
