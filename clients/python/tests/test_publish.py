import json
import os
import pickle
import subprocess
import sys
import threading
import urllib.request
from datetime import date

import pytest

from tidegate import Blocked, Client, NotPublished, Refused, TidegateError, Undecided


def results(status):
    return {"results": [{"name": "balanced", "table": "orders", "status": status}]}


def test_a_block_publishes_its_rows_and_hands_its_watermarks_to_the_next(define):
    orders = define(watermarks={"day": "date", "offset": "number"})
    with orders.publish() as attempt:
        assert (attempt.watermarks, attempt.full_load) == ({"day": None, "offset": None}, True)
        orders.write(attempt.branch, 1, 2)
        attempt.propose(day=date(2026, 3, 27), offset=2**63 - 1)
        assert orders.live() == []
    assert (attempt.publish.state, orders.live()) == ("published", [1, 2])
    with pytest.raises(TidegateError, match="block has ended"):
        attempt.propose(offset=1)

    moved = {"day": "2026-03-27", "offset": str(2**63 - 1)}
    with pytest.raises(TidegateError, match="no watermark `dya`"), orders.publish("tuesday") as attempt:
        assert (attempt.watermarks, attempt.full_load) == (moved, False)
        attempt.propose(dya="2026-03-28")
    with pytest.raises(Refused, match="day"), orders.publish("tuesday") as attempt:
        attempt.propose(day="soon")
    assert orders.states() == ["published", "abandoned", "abandoned"]
    assert orders.client.watermarks(orders.name) == moved


def test_a_blocked_publish_names_its_checks_and_its_retry_goes_live(define):
    orders = define()
    with pytest.raises(Blocked) as caught, orders.publish() as attempt:
        orders.write(attempt.branch, 1, 1, None)
    message = str(pickle.loads(pickle.dumps(caught.value)))
    assert "FAIL orders: not_null_id (1 failing row)" in message
    assert "FAIL orders: unique_id (1 failing row)" in message
    assert message.endswith(f"Review: {orders.attempts()[0]['url']}")
    assert (caught.value.retryable, orders.live()) == (False, [])

    with orders.publish() as attempt:
        orders.write(attempt.branch, 1)
    assert (attempt.publish.attempt, orders.live()) == (2, [1])


def test_a_pending_key_is_not_written_again_and_goes_live_once_approved(define):
    orders = define(approval="manual")
    with orders.publish() as first:
        orders.write(first.branch, 1)
    assert (first.publish.state, orders.live()) == ("pending", [])

    with pytest.raises(Undecided, match="is pending"), orders.publish(wait=True, timeout=0.1) as attempt:
        orders.write(attempt.branch, 2)
    with pytest.raises(KeyError), orders.publish():
        raise KeyError("not a reason to abandon another run's publish")

    with orders.publish(wait=True, timeout=60) as attempt:
        assert not attempt.needed
        threading.Timer(0.1, orders.act, [first.publish, "approve"]).start()
        try:
            orders.write(attempt.branch, 3)
        except Exception:  # noqa: BLE001, S110
            pass
        pytest.fail("The block went on.")
    assert (attempt.publish.state, orders.states(), orders.live()) == ("published", ["published"], [1])

    with orders.publish(fresh=True) as attempt:
        orders.write(attempt.branch, 4)
    orders.act(attempt.publish, "reject", reason="wrong day")
    with pytest.raises(NotPublished, match="Rejected: wrong day") as caught:
        orders.client.wait(attempt.publish.id)
    assert (caught.value.retryable, orders.live()) == (False, [1])


@pytest.mark.parametrize("error", [RuntimeError("password=swordfish"), KeyboardInterrupt(), SystemExit(0)])
def test_an_exception_abandons_the_attempt_and_only_its_kind_is_recorded(define, error):
    orders = define()
    with pytest.raises(type(error)) as caught, orders.publish() as attempt:
        orders.write(attempt.branch, 1)
        raise error
    assert caught.value is error
    assert orders.attempts()[0]["reason"] == f"The writer raised `{type(error).__name__}`."
    assert (attempt.publish.state, orders.live()) == ("abandoned", [])


def test_a_retry_never_writes_into_a_half_written_branch(define):
    orders = define()
    stalled = orders.publish()
    half_written = stalled.__enter__().branch
    orders.write(half_written, 1)
    with orders.publish() as attempt:
        orders.write(attempt.branch, 2)
    with pytest.raises(NotPublished, match="Attempt 2 at the same key began"):
        stalled.__exit__(None, None, None)
    assert orders.live() == [2]


def test_a_key_that_is_done_never_cuts_short_a_block_that_another_shares(define):
    done, other = define(), define()
    with done.publish() as attempt:
        done.write(attempt.branch, 1)
    for outer, inner in [(done, other), (other, done)]:
        with pytest.raises(TidegateError, match="needed"), outer.publish() as one, inner.publish() as two:
            needed, unneeded = (one, two) if one.needed else (two, one)
            other.write(needed.branch, 1)
            done.write(unneeded.branch, 2)
    assert (other.states(), other.live(), done.live()) == (["abandoned"] * 2, [], [1])


def test_losing_the_reply_to_each_call_publishes_once(define, serve):
    orders = define(tables=[{"name": "orders", "load": "append"}])
    lost = set()

    def forward(request, body):
        headers = {name: request.headers[name] or "" for name in ("Authorization", "Content-Type")}
        url = os.environ["TEST_TIDEGATE_URL"] + request.path
        with urllib.request.urlopen(urllib.request.Request(url, body or None, headers)) as response:
            reply = response.status, {}, response.read()
        if (request.path, body) in lost:
            return reply
        lost.add((request.path, body))
        return None

    with Client(serve(forward), orders.token, patience=60).publish(orders.name, key="monday") as attempt:
        orders.write(attempt.branch, 1, 2)
        attempt.report(results("pass"))
    assert orders.live() == [1, 2]
    assert [result.name for result in attempt.publish.results].count("balanced") == 1


def test_a_promised_report_must_be_written_by_this_block(define, tmp_path):
    orders, file = define(), tmp_path / "results.json"
    file.write_text(json.dumps(results("pass")))
    with pytest.raises(TidegateError, match="did not write"), orders.publish(reports=[file]) as attempt:
        orders.write(attempt.branch, 1)

    with pytest.raises(ZeroDivisionError), orders.publish(reports=[file]) as attempt:
        orders.write(attempt.branch, 1)
        file.write_text(json.dumps(results("warn"), indent=1))
        raise ZeroDivisionError

    with pytest.raises(Blocked, match="balanced") as caught, orders.publish(reports=file) as attempt:
        orders.write(attempt.branch, 1)
        file.write_text(json.dumps(results("fail")), encoding="utf-16")
        raise ZeroDivisionError
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    assert (orders.states(), orders.live()) == (["abandoned", "abandoned", "blocked"], [])
    assert orders.client.observe(orders.name, file)["fail"] == 1


def test_dbt_results_take_their_manifest_along(define, tmp_path):
    def save(name, schema, **content):
        metadata = {"dbt_schema_version": f"https://schemas.getdbt.com/dbt/{schema}.json"}
        (tmp_path / name).write_text(json.dumps({"metadata": metadata, **content}))

    test, model = "test.shop.positive.1", "model.shop.orders"
    nodes = {
        test: {"name": "positive", "resource_type": "test", "attached_node": model},
        model: {"name": "orders", "alias": "orders", "resource_type": "model"},
    }
    save("manifest.json", "manifest/v12", nodes=nodes)
    save("run_results.json", "run-results/v6", results=[{"unique_id": test, "status": "fail", "failures": 2}])
    orders = define()
    with pytest.raises(Blocked, match="FAIL orders: positive"), orders.publish() as attempt:
        orders.write(attempt.branch, 1)
        attempt.report(tmp_path / "run_results.json")


def test_a_command_finds_the_variables_of_tidegate_run(define):
    orders = define(watermarks={"last_id": "number"})
    script = """if True:
        import json, os, psycopg
        branches = json.loads(os.environ["TIDEGATE_BRANCHES"])
        assert branches == {os.environ["TIDEGATE_TARGET"]: os.environ["TIDEGATE_BRANCH"]}
        with psycopg.connect(os.environ["TEST_WAREHOUSE_URL"]) as warehouse:
            warehouse.execute(f"CREATE TABLE {os.environ['TIDEGATE_BRANCH']}.orders AS SELECT 5 AS id")
        assert (os.environ["TIDEGATE_WATERMARK_LAST_ID"], os.environ["TIDEGATE_FULL_LOAD"]) == ("", "true")
        open(os.environ["TIDEGATE_WATERMARKS_FILE"], "w").write("LAST_ID=5")"""
    with pytest.raises(subprocess.CalledProcessError), orders.publish() as attempt:
        attempt.run([sys.executable, "-c", "raise SystemExit(3)"])
    with orders.publish() as attempt:
        attempt.run([sys.executable, "-c", script])
    assert (orders.live(), orders.client.watermarks(orders.name)) == ([5], {"last_id": 5})


def test_an_external_store_is_swapped_only_once_cleared_and_can_be_rolled_back(define):
    orders, live = define(store="lake", tables=[{"name": "orders"}]), []

    def swap(publish):
        is_rollback = publish.awaiting.operation == "rollback"
        live.append(publish.awaiting.restore["orders"] if is_rollback else publish.version)

    def load(key, status, version=None, **options):
        with orders.publish(key, **options) as attempt:
            attempt.report(results(status))
            attempt.version = version
        return attempt.publish

    monday = load("monday", "pass", swap=swap)
    assert (monday.state, live) == ("published", [monday.branch])
    with pytest.raises(Blocked):
        load("tuesday", "fail", 0, swap=swap)
    with pytest.raises(ZeroDivisionError):
        load("tuesday", "pass", 0, swap=lambda _: 1 / 0)
    tuesday = load("tuesday", "pass", 1, swap=swap)
    assert (tuesday.state, live[1:]) == ("published", ["0"])

    assert orders.client.swap(orders.name, swap) is None
    orders.act(tuesday, "rollback", reason="wrong day")
    with pytest.raises(TidegateError, match="is rolling back"):
        orders.client.wait(tuesday)
    with pytest.raises(TidegateError, match="awaits its rollback"):
        orders.client.confirm(orders.client.get(tuesday))
    assert orders.client.swap(orders.name, swap).state == "rolled_back"
    assert live[2:] == [monday.branch]

    wednesday = load("wednesday", "pass")
    with pytest.raises(TidegateError, match="awaits no change"):
        orders.client.confirm(wednesday)
    orders.act(wednesday, "approve")
    assert orders.client.confirm(orders.client.wait(wednesday), failed="disk full").state == "failed"


def test_a_refusal_carries_the_servers_reason(define):
    orders = define()
    with pytest.raises(Refused) as caught, orders.client.publish(define().name, key="monday"):
        pytest.fail("The block ran.")
    assert pickle.loads(pickle.dumps(caught.value)).status == 403
    with pytest.raises(Refused, match="Check TIDEGATE_TOKEN"):
        Client(os.environ["TEST_TIDEGATE_URL"], "expired").watermarks(orders.name)
    with pytest.raises(TidegateError, match="only for an external store"), orders.publish(swap=print):
        pytest.fail("The block ran.")
    assert orders.states() == ["abandoned"]


@pytest.mark.parametrize("mistake", [{"timeout": "30m"}, {"key": date(2026, 3, 27)}, {"swap": "./swap.py"}])
def test_a_wrong_argument_is_refused_before_anything_is_opened(define, mistake):
    orders = define()
    with pytest.raises(TypeError, match=next(iter(mistake))):
        orders.client.publish(orders.name, **{"key": "monday", **mistake}).__enter__()
    assert orders.states() == []
