"""Who is let in, and what a request may hold."""

import stat
from urllib.parse import urlsplit

from brick_core.sorting import State

STOP = {"order": "stop"}
FOREIGN = {
    "a foreign Host": ({"Host": "attacker.example"}, 403),
    "a name that begins like ours": ({"Host": "localhost.attacker.example"}, 403),
    "another site": ({"Origin": "http://attacker.example"}, 403),
    "another port of this host": ({"Origin": "http://127.0.0.1:1"}, 403),
    "a sandboxed frame": ({"Origin": "null"}, 403),
    "a browser that says so": ({"Sec_Fetch_Site": "cross-site"}, 403),
    "a form": ({"Content_Type": "text/plain"}, 415),
}
MALFORMED = {
    "no JSON": b"{",
    "no text": b"\xff\xfe",
    "a method that is no order": {"order": "close"},
    "a value too many": {"order": "stop", "value": "now"},
    "no speed": {"order": "set_belt_speed"},
    "a speed that is no number": b'{"order": "set_belt_speed", "value": NaN}',
    "a number for a bin": {"order": "bin_emptied", "value": 3},
}


def test_foreign_requests_are_refused_and_change_nothing(served):
    for case, (headers, status) in FOREIGN.items():
        assert served.ask("POST", "/api/order", STOP, **headers).status == status, case
    assert served.ask("GET", "/api/status", Host="attacker.example").status == 403
    assert served.ask("GET", "/api/view", Sec_Fetch_Site="cross-site").status == 403
    assert served.state().state is State.IDLE
    own = f"localhost:{served.port}"
    assert served.ask("POST", "/api/order", STOP, Host=own, Origin=f"http://{own}").status == 200
    assert served.state().state is State.STOPPED


def test_malformed_orders_are_refused(served):
    for case, body in MALFORMED.items():
        assert served.ask("POST", "/api/order", body).status == 400, case
    assert served.ask("POST", "/api/order", b" " * 100_000).status == 413
    too_fast = served.ask("POST", "/api/order", {"order": "set_belt_speed", "value": 9})
    assert (too_fast.status, b"not 9" in too_fast.body) == (409, True)
    assert (served.state().state, served.state().set_speed_mps) == (State.IDLE, 0.2)


def test_a_get_changes_nothing_and_reads_no_other_file(served):
    for name in ("order?order=stop", "labels", "teach", "use-other-model", "count-again"):
        assert served.ask("GET", f"/api/{name}").status == 405
    assert served.state().state is State.IDLE
    for path in ("/static/../server.py", "/static/%2e%2e/server.py", "/crops/../crops.sqlite"):
        assert served.ask("GET", path).status in (403, 404)
    assert served.ask("GET", "/thumbnail?part=../server.py").headers["Content-Type"] == "image/svg+xml"
    assert "frame-ancestors 'none'" in served.ask("GET", "/").headers["Content-Security-Policy"]


def test_it_binds_to_loopback(served):
    assert served.url == f"http://127.0.0.1:{served.port}/"


def test_any_other_address_needs_the_token(serve, tmp_path, capsys):
    served = serve(host="0.0.0.0")
    query, cookie = urlsplit(served.url).query, f"brick-sorter-{served.port}"
    assert "█▀" in capsys.readouterr().err
    for path in ("/", "/?token=", "/?token=wrong", "/?token=%C3%A9", "/api/view", "/static/main.js"):
        assert served.ask("GET", path).status == 403
    assert served.ask("POST", "/api/order", STOP).status == 403
    assert served.ask("POST", "/api/order", STOP, Cookie=f"{cookie}=wrong").status == 403
    assert served.state().state is State.IDLE

    welcome = served.ask("GET", f"/?{query}")
    assert (welcome.status, welcome.headers["Location"]) == (303, "/")
    assert "HttpOnly" in welcome.headers["Set-Cookie"]
    given = welcome.headers["Set-Cookie"].partition(";")[0]
    assert served.ask("POST", "/api/order", STOP, Cookie=given, Host="attacker.example").status == 403
    assert served.ask("POST", "/api/order", STOP, Cookie=given).status == 200
    assert stat.S_IMODE((tmp_path / "kept" / "token").stat().st_mode) == 0o600
    assert urlsplit(serve(host="0.0.0.0").url).query == query
