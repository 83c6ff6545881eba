"""When a login is asked for, and what guards it."""

import re
import sys

import pytest

from heatdash.lab import people, throttle
from heatdash.study import journal
from heatdash.web.app import create_app
from tests.browser import free_port
from tests.hosting.client import PASSWORD, eventually
from tests.hosting.servers import enrol, started

ACT = {"X-Heatdash": "1"}


def client(**options):
    return create_app(**options).server.test_client()


def submit(browser, path, *, headers=None, **fields):
    [token] = re.findall(r'name="token" value="(\w+)"', browser.get(path).text)
    return browser.post(path, data={"token": token} | fields, headers=headers)


@pytest.fixture
def ana(empty_home):
    enrol("ana", "ben")
    browser = client(login=True)
    assert submit(browser, "/login", name="Ana ", password=PASSWORD).status_code == 303
    return browser


def test_loopback_has_no_login_no_cookie_and_no_lab(empty_home):
    browser = client()
    for host in ("localhost:8050", "127.0.0.1:8050", "[::1]:8050"):
        response = browser.get("/_dash-layout", headers={"Host": host, "Origin": f"http://{host}"})
        assert response.status_code == 200 and "Set-Cookie" not in response.headers
        assert '"explore"' in response.text and '"lab"' not in response.text
    assert browser.post("/action/lab.add", headers=ACT).json["problem"].startswith("Only")
    assert not (empty_home / "lab").exists()


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://localhost:9999"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "no-cors"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Mode": "cors"},
    ],
)
def test_loopback_refuses_a_foreign_host_or_origin(headers):
    browser = client()
    assert browser.get("/stimulus", headers=headers).status_code == 403
    assert browser.post("/action/job.cancel", headers=ACT | headers).status_code == 403


@pytest.mark.parametrize("path", ["/action/job.cancel", "/panel/shell.study"])
def test_a_form_is_refused_unless_the_pages_script_sent_it(path):
    assert client().post(path).status_code == 403
    assert client().post(path, headers=ACT).status_code == 200


def test_a_link_from_another_site_can_be_followed():
    headers = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"}
    assert client().get("/means", headers=headers).status_code == 200


@pytest.mark.parametrize(
    "environ",
    [
        {"REMOTE_ADDR": "192.0.2.1"},
        {"SERVER_PROTOCOL": "HTTP/1.0"},
        {"HTTP_X_FORWARDED_FOR": "127.0.0.1"},
        {"HTTP_FORWARDED": "for=192.0.2.1"},
    ],
)
def test_another_machine_or_a_proxy_needs_a_login_with_no_setting(empty_home, environ):
    assert client().get("/_dash-layout", environ_overrides=environ).status_code == 401


def test_the_first_start_prints_a_link_that_works_once(empty_home):
    port = free_port()
    command = [sys.executable, "-m", "heatdash", "--no-browser", "--login", "--port", port]
    with started(command, port) as server:
        link = eventually(lambda: re.search(r"join\?code=\w+", server.log.read_text()))[0]
        first, second = server.client(), server.client()
        assert "Nobody can sign in yet" in first.get("login").text
        assert first.get("join?code=0").status_code == 410
        assert "differ" in first.submit(link, name="ana", password=PASSWORD, again="x").text
        assert "12 to" in first.submit(link, name="ana", password="short", again="short").text
        assert first.submit(link, name="ana", password=PASSWORD, again=PASSWORD).status_code == 303
        assert first.get("_dash-layout").status_code == 200
        assert second.get(link).status_code == 410
    assert people.named("ana").administrator


def test_the_cookie_is_safe(ana):
    plain = submit(client(login=True), "/login", name="ana", password=PASSWORD)
    assert {"HttpOnly", "SameSite=Lax"} <= set(plain.headers["Set-Cookie"].split("; "))
    for headers in [{"X-Forwarded-Proto": "https"}, {"Origin": "https://localhost"}]:
        secure = submit(
            client(login=True), "/login", name="ana", password=PASSWORD, headers=headers
        )
        assert "Secure" in secure.headers["Set-Cookie"].split("; ")


def test_a_copy_of_the_cookie_is_useless_after_signing_out(ana):
    name = ana.application.config["SESSION_COOKIE_NAME"]
    copy = ana.application.test_client()
    copy.set_cookie(name, ana.get_cookie(name).value)
    assert copy.get("/_dash-layout").status_code == 200
    ana.post("/action/lab.sign-out", headers=ACT)
    assert copy.get("/_dash-layout").status_code == 401


def test_another_site_cannot_act_for_someone_who_is_signed_in(ana):
    form = {"values": '{"name": "eve"}'}
    for headers in [{}, ACT | {"Origin": "http://other.example"}]:
        assert ana.post("/action/lab.add", data=form, headers=headers).status_code == 403
    assert people.find("eve") is None
    assert ana.post("/action/lab.add", data=form, headers=ACT).status_code == 200
    unasked = client(login=True).post("/login", data={"name": "ana", "password": PASSWORD})
    assert unasked.status_code == 400 and "expired" in unasked.text


def test_answers_carry_a_policy_and_are_not_stored(ana):
    for response in (ana.get("/"), ana.get("/_dash-layout"), client(login=True).get("/login")):
        policy = response.headers["Content-Security-Policy"]
        assert "default-src 'self'" in policy and "frame-ancestors 'none'" in policy
        assert "unsafe" not in re.search("script-src[^;]*", policy)[0]
        assert response.headers["Cache-Control"] == "no-store"


def test_guessing_is_throttled_and_names_are_not_given_away(ana):
    browser = client(login=True)
    for name in ("ben", "nobody"):
        for _ in range(throttle.MOST_FOR_A_NAME_AT_AN_ADDRESS):
            assert "name or the password" in submit(browser, "/login", name=name, password="x").text
        assert submit(browser, "/login", name=name, password=PASSWORD).status_code == 429
    elsewhere = {"X-Forwarded-For": "192.0.2.7"}
    response = submit(browser, "/login", name="ben", password=PASSWORD, headers=elsewhere)
    assert response.status_code == 303
    assert journal.entries()[-1].detail == "from 192.0.2.7"


@pytest.mark.parametrize(
    ("wanted", "given"), [("means", "./means"), ("//other.example", "./"), ("a:b", "./")]
)
def test_signing_in_leads_only_to_a_page(ana, wanted, given):
    assert ana.get(f"/login?next={wanted}").location == given


def test_a_name_stays_text_on_the_login_page(ana):
    assert "<b>" not in submit(client(login=True), "/login", name='"><b>', password="x").text


def test_what_is_too_large_or_garbled_is_refused(ana):
    assert client(login=True).post("/login", data={"name": "x" * 20_000}).status_code == 413
    too_long = {"CONTENT_LENGTH": "64000001"}
    response = ana.post(
        "/action/data.pieces", data={"a": "b"}, headers=ACT, environ_overrides=too_long
    )
    assert response.status_code == 413
    for values in ("{", "[1]"):
        assert ana.post("/action/lab.add", data={"values": values}, headers=ACT).status_code == 400


@pytest.mark.parametrize(
    "path",
    [
        "/assets/../pyproject.toml",
        "/assets/%2e%2e/pyproject.toml",
        "/_dash-component-suites/heatdash/paths.py",
        "/stimulus?name=../../pyproject.toml",
        "/stimulus?study=.&name=pyproject.toml",
    ],
)
def test_a_browser_cannot_choose_a_path(path):
    assert client().get(path).status_code == 404
