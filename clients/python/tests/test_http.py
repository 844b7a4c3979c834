import json
import traceback
from importlib.resources import files

import pytest

from tidegate import Client, Refused, TidegateError, Unreachable

TOKEN = "a-token-for-tests-only"
VALUES = 200, {}, b'{"values": {"day": null}}'


def everything_shown(error):
    """What an error tracker would keep: the chain of errors, with the variables of the client's frames."""
    below_the_test = error.__traceback__.tb_next
    shown = traceback.TracebackException(type(error), error, below_the_test, capture_locals=True)
    return "".join(shown.format()) + repr(error)


def test_the_installed_package_is_typed():
    assert files("tidegate").joinpath("py.typed").is_file()


def test_passing_faults_are_retried_and_others_are_not(serve):
    replies = [
        None,
        (503, {}, b"<html>"),
        VALUES,
        (500, {}, b'{"error": {"code": "x", "message": "Broke."}}'),
    ]
    client = Client(serve(lambda *_: replies.pop(0)), TOKEN, patience=60)
    assert client.watermarks("billing") == {"day": None}
    with pytest.raises(Refused, match="Broke"):
        client.watermarks("billing")


def test_retry_after_is_honoured(serve, monkeypatch):
    pauses = []
    monkeypatch.setattr("tidegate._http.time.sleep", pauses.append)
    replies = [(503, {"Retry-After": "8"}, b""), VALUES, (503, {"Retry-After": "3600"}, b"")]
    client = Client(serve(lambda *_: replies.pop(0)), TOKEN, patience=60)
    assert client.watermarks("billing") == {"day": None}
    with pytest.raises(Unreachable):
        client.watermarks("billing")
    [pause] = pauses
    assert 8 <= pause <= 12


def test_a_redirect_is_not_followed(serve):
    reached = []
    elsewhere = serve(lambda request, _: reached.append(request.path) or VALUES)
    url = serve(lambda *_: (302, {"Location": f"{elsewhere}/sign-in?state=1"}, b""))
    with pytest.raises(TidegateError, match=f"a redirect to {elsewhere}/sign-in, "):
        Client(url, TOKEN).watermarks("billing")
    assert reached == []


def test_plain_http_goes_through_no_proxy(serve, monkeypatch):
    monkeypatch.setenv("http_proxy", serve(lambda *_: (200, {}, b"{}")))
    monkeypatch.setenv("no_proxy", "")
    assert Client(serve(lambda *_: VALUES), TOKEN).watermarks("billing") == {"day": None}


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (None, Unreachable),
        ((502, {}, json.dumps({"error": {"message": f"Bearer {TOKEN}"}}).encode()), Unreachable),
        ((400, {}, json.dumps({"error": {"message": f"Bearer {TOKEN}"}}).encode()), Refused),
        ((307, {"Location": f"/{TOKEN}"}, b""), TidegateError),
        ((200, {}, f"<html>{TOKEN}".encode()), TidegateError),
    ],
)
def test_no_error_shows_the_token(serve, reply, kind):
    client = Client(serve(lambda *_: reply), TOKEN, patience=0)
    with pytest.raises(kind) as caught:
        client.watermarks("billing")
    assert TOKEN not in everything_shown(caught.value) + repr(client) + repr(vars(client._api))


@pytest.mark.parametrize(
    ("url", "token", "message"),
    [
        ("http://127.0.0.1:4700", f"{TOKEN}\nX: y", "character that no token has"),
        ("http://127.0.0.1:4700", " ", "TIDEGATE_TOKEN is not set"),
        ("127.0.0.1:4700", TOKEN, "must be an address"),
        ("http://127.0.0.1:port", TOKEN, "must be an address"),
        ("http://me:pw@127.0.0.1", TOKEN, "no user or password"),
    ],
)
def test_bad_settings_are_named_and_not_quoted(url, token, message):
    with pytest.raises(TidegateError, match=message) as caught:
        Client(url, token)
    assert TOKEN not in everything_shown(caught.value)


def test_settings_come_from_the_environment_and_a_name_stays_one_segment(serve, monkeypatch):
    seen = []
    url = serve(lambda request, _: seen.append((request.path, request.headers["Authorization"])) or VALUES)
    monkeypatch.setenv("TIDEGATE_URL", f"{url}/gate/api/v1/\r\n")
    monkeypatch.setenv("TIDEGATE_TOKEN", f"{TOKEN}\r\n")
    Client().watermarks("a/b?c")
    assert seen == [("/gate/api/v1/pipelines/a%2Fb%3Fc/watermarks", f"Bearer {TOKEN}")]
