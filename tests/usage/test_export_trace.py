"""export-trace and the session-end hook, against a receiver on loopback."""

import base64
import json
import os
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from collector import Collector, Transcript, decode, wait_until
from parley.usage import outbox, spans
from sandbox import PAYLOADS, ROOT

SECOND = 10**9
INPUT, OUTPUT = "langfuse.observation.input", "langfuse.observation.output"


def configure(box, text):
    box.write("~/.parley/config.yaml", "tracing:\n" + "".join(f"  {line}\n" for line in text.split("\n")))


@pytest.fixture
def stopped(box):
    """A collector that is configured, but down."""
    with Collector() as made:
        configure(box, f"endpoint: {made.url}")
        yield made


@pytest.fixture
def collector(stopped):
    return stopped.start()


@pytest.fixture
def session(box):
    """One turn: a model call, a failed tool run, and the answer. Four spans."""
    made = Transcript(box).prompt("private prompt").reply("private aside")
    return made.reply(tool="private command", again=True).result("private result", failed=True).reply("private answer")


def assert_each_once(collector, count):
    assert len({span.id for span in collector.spans}) == len(collector.spans) == count


def end_session(box, transcript=None, **fields):
    """Fire the hook and wait for the export that it starts."""
    before = box.log().count("export_trace: ")
    assert box.hook("session-end", transcript_path=transcript and str(transcript.path), **fields) is None
    wait_until(lambda: box.log().count("export_trace: ") > before)


def test_a_turn_is_a_trace_of_model_calls_and_tool_runs(box, collector, session):
    assert box.run("export-trace").stdout == f"Sent 4 spans to {collector.url}/v1/traces.\n"
    root, first, second, tool = collector.spans
    assert [span.name for span in collector.spans] == ["claude-code session", "opus", "opus", "Bash"]
    assert root.parent == ""
    assert {(span.trace, span.parent) for span in (first, second, tool)} == {(root.trace, root.id)}
    times = [((span.start - root.start) / SECOND, (span.end - root.start) / SECOND) for span in collector.spans]
    assert times == [(0, 4), (0, 2), (3, 4), (2, 3)]
    assert root.end == session.clock * SECOND
    assert [span.failed for span in collector.spans] == [False, False, False, True]
    assert {span.attributes["session.id"] for span in collector.spans} == {"first"}
    assert collector.tokens() == [200, 40, 60, 20]
    assert first.attributes["gen_ai.usage.input_tokens"] == 140


@pytest.mark.parametrize(
    ("name", "tokens"),
    [
        ("claude/transcript.jsonl", [300, 60, 90, 30]),
        ("codex/transcript.jsonl", [210, 60, 90, 0]),
        ("gemini/transcript.jsonl", [210, 60, 90, 0]),
        ("cline/transcript.messages.json", [200, 10, 0, 0]),
    ],
)
def test_each_hosts_transcript_gives_valid_spans(box, collector, name, tokens):
    box.run("export-trace", PAYLOADS / name)
    assert collector.tokens() == tokens
    assert len(collector.of_type("tool")) == 1
    roots = {root.id: root for root in collector.of_type("agent")}
    for span in collector.spans:
        root = roots[span.parent or span.id]
        assert 1.7e18 < root.start <= span.start <= span.end <= root.end
    assert "hello" not in collector.requests[0].body


def test_nothing_is_sent_or_stored_until_a_collector_is_named(box, session):
    assert "tracing is off" in box.run("export-trace", code=1).stderr
    assert not box.path("~/.parley").exists()


def test_a_project_cannot_name_a_collector_or_switch_content_on(box, collector, session):
    with Collector().start() as other:
        box.write(".parley.yaml", f"tracing:\n  endpoint: {other.url}\n  content: true\n  automatic: true\n")
        box.run("export-trace")
        assert "private" not in collector.requests[0].body
        box.path("~/.parley/config.yaml").unlink()
        box.run("export-trace", code=1)
        assert other.requests == []


def test_a_project_can_keep_its_content_or_its_sessions_back(box, collector):
    configure(box, f"endpoint: {collector.url}\ncontent: true")
    for name, rule in (("quiet", "content: false"), ("closed", "enabled: false"), ("broken", "[")):
        project = box.write(f"~/{name}/.parley.yaml", f"tracing:\n  {rule}\n").parent
        Transcript(box, name, project / "a folder since deleted").turn("private")
    warnings = box.run("export-trace", "--all-projects").stderr
    assert {span.attributes["session.id"] for span in collector.spans} == {"quiet"}
    assert "private" not in collector.requests[0].body
    assert "session closed is left out" in warnings
    assert "session broken is left out" in warnings


def test_content_is_neither_sent_nor_stored_by_default(box, collector, session):
    collector.answers = [{"status": 500}]
    box.run("export-trace", code=1)
    assert "private" not in collector.requests[0].body
    assert str(box.home) not in collector.requests[0].body
    assert b"private" not in box.path("~/.parley/state/traces/outbox.db").read_bytes()


def test_content_on_request_is_redacted_and_cut(box, collector, session):
    configure(box, f"endpoint: {collector.url}\ncontent: true")
    session.turn("use sk-ant-api03-abcdefghijklmnop 缓存 \ud83d", text="word " * 5000)
    box.run("export-trace")
    root, first, second, tool, later, _ = (span.attributes for span in collector.spans)
    assert (root[INPUT], root[OUTPUT]) == ("private prompt", "private answer")
    assert (first[OUTPUT], second[OUTPUT]) == ("private aside", "private answer")
    assert (json.loads(tool[INPUT]), tool[OUTPUT]) == ({"command": "private command"}, "private result")
    assert later[INPUT] == "use [REDACTED] 缓存 ?"
    assert later[OUTPUT].endswith("word…")
    assert len(later[OUTPUT]) <= 8001
    assert b"private" not in box.path("~/.parley/state/traces/outbox.db").read_bytes()


def test_switching_content_off_covers_spans_that_wait(box, collector, session):
    configure(box, f"endpoint: {collector.url}\ncontent: true")
    collector.answers = [{"status": 500}]
    box.run("export-trace", code=1)
    configure(box, f"endpoint: {collector.url}")
    box.run("export-trace")
    assert ["private" in request.body for request in collector.requests] == [True, False]


def test_a_dry_run_prints_the_body_and_changes_nothing(box, collector, session):
    configure(box, f"endpoint: {collector.url}\nheaders:\n  X-Key: hush")
    body = box.run("export-trace", "--dry-run").stdout
    assert "hush" not in body
    assert collector.requests == []
    assert not box.path("~/.parley/state").exists()
    box.run("export-trace")
    assert json.loads(body) == json.loads(collector.requests[0].body)
    assert decode(box.run("export-trace", "--dry-run").stdout) == []


def test_repeating_resuming_and_forking_send_only_what_is_new(box, collector, session):
    box.run("export-trace")
    assert box.run("export-trace").stdout.startswith("Nothing new")
    assert len(collector.requests) == 1
    session.turn().fork(box, "fork", "2026-03-02").turn()
    box.run("export-trace")
    assert_each_once(collector, 8)
    assert [span.attributes["session.id"] for span in collector.of_type("agent")] == ["first", "first", "fork"]


def test_exports_at_the_same_time_send_each_span_once(box, collector, session):
    children = [box.start(ROOT / "bin/parley", "export-trace") for _ in range(5)]
    assert [(child.communicate()[1], child.returncode) for child in children] == [("", 0)] * 5
    assert_each_once(collector, 4)


def test_session_and_day_narrow_the_export(box, collector, session):
    Transcript(box, "second").turn().go_to("2026-04-01").turn(tokens=7)
    box.run("export-trace", "--session", "sec", "--since", "2026-03-15")
    assert collector.tokens() == [7, 20, 30, 10]


def test_a_turn_in_progress_waits_for_its_final_counts(box, collector):
    live = Transcript(box).turn().prompt().reply(output=1, stop=None)
    assert "turn in progress" in box.run("export-trace").stderr
    live.reply(tool="ls", output=50, again=True)
    box.run("export-trace")
    assert_each_once(collector, 2)
    live.result().reply()
    box.run("export-trace")
    assert_each_once(collector, 6)
    assert collector.tokens()[1] == 20 + 50 + 20


def test_an_abandoned_turn_is_sent_in_the_end(box, collector):
    crashed = Transcript(box).prompt().reply(tool="ls")
    os.utime(crashed.path, (time.time() - 7200,) * 2)
    box.run("export-trace")
    assert_each_once(collector, 3)


def test_spans_outlast_a_collector_that_is_down_and_their_transcript(box, stopped, session):
    done = box.run("export-trace", code=1)
    assert "cannot be reached" in done.stderr
    assert "4 are kept" in done.stdout
    session.path.unlink()
    stopped.start()
    box.run("export-trace")
    assert_each_once(stopped, 4)


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_a_redirect_is_refused(box, collector, session, status):
    with Collector().start() as other:
        collector.answers = [{"status": status, "headers": {"Location": other.url}}]
        assert "redirect" in box.run("export-trace", code=1).stderr
        assert other.requests == []
    box.run("export-trace")
    assert_each_once(collector, 4)


@pytest.mark.parametrize(
    ("answer", "remedy"),
    [
        ({"status": 401}, "check the keys"),
        ({"status": 404}, "takes OTLP as JSON"),
        ({"status": 500}, "try again later"),
        ({"status": 201, "headers": {"Content-Type": "text/html"}, "body": "<p>Sign in</p>"}, "a web page"),
    ],
)
def test_a_refusal_is_named_once_and_loses_nothing(box, collector, session, answer, remedy):
    collector.answers = [answer]
    assert remedy in box.run("export-trace", code=1).stderr
    assert len(collector.requests) == 1
    box.run("export-trace")
    assert_each_once(collector, 4)


def test_a_busy_collector_is_tried_again(box, collector, session):
    collector.answers = [{"status": 503}, {"status": 429, "headers": {"Retry-After": "1"}}]
    box.run("export-trace")
    assert_each_once(collector, 4)


@pytest.mark.parametrize("wait", ["600", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_a_long_retry_after_binds_later_runs(box, collector, session, wait):
    collector.answers = [{"status": 429, "headers": {"Retry-After": wait}}]
    box.run("export-trace", code=1)
    assert "asked for a pause" in box.run("export-trace", code=1).stderr
    assert len(collector.requests) == 1


def test_a_partial_success_is_reported_and_never_repeated(box, collector, session):
    collector.answers = [{"body": '{"partialSuccess": {"rejectedSpans": "1"}}'}]
    assert "dropped 1 of 4" in box.run("export-trace", code=1).stderr
    box.run("export-trace")
    assert len(collector.requests) == 1


@pytest.mark.parametrize("answer", [{"hang_up": True}, {"status": 400}])
@pytest.mark.parametrize(("choice", "count"), [("resend", 6), ("drop", 2)])
def test_unanswered_or_rejected_spans_are_held_and_block_nothing(box, collector, session, answer, choice, count):
    collector.answers = [answer]
    box.run("export-trace", code=1)
    session.turn()
    assert "4 spans are held" in box.run("export-trace", code=1).stderr
    assert_each_once(collector, 2)
    box.run("export-trace", "--held", choice)
    box.run("export-trace")
    assert_each_once(collector, count)


def test_a_collector_that_never_answers_is_given_up_on(box, collector, session):
    configure(box, f"endpoint: {collector.url}\ntimeout_seconds: 1")
    collector.may_answer.clear()
    assert "may have arrived" in box.run("export-trace", code=1).stderr


def test_an_export_killed_in_flight_does_not_send_again(box, collector, session):
    collector.may_answer.clear()
    with box.start(ROOT / "bin/parley", "export-trace") as child:
        wait_until(lambda: collector.requests)
        child.kill()
    assert "4 spans are held" in box.run("export-trace", code=1).stderr
    assert len(collector.requests) == 1


@pytest.mark.parametrize("most_bytes", [1_000_000, 200_000])
def test_a_long_session_goes_in_requests_that_fit(box, collector, most_bytes):
    configure(box, f"endpoint: {collector.url}\ncontent: true")
    collector.most_bytes, long = most_bytes, Transcript(box)
    for _ in range(20):
        long.turn("缓" * 7000, text="存" * 7000)
    box.run("export-trace")
    assert_each_once(collector, 40)
    assert max(len(request.body) for request in collector.requests) < 1_000_000


def test_a_damaged_outbox_is_kept_and_named(box, collector, session):
    damaged = box.write("~/.parley/state/traces/outbox.db", "not a database" * 100)
    assert str(damaged) in box.run("export-trace", code=1).stderr
    assert damaged.read_text() == "not a database" * 100
    assert collector.requests == []


@pytest.mark.parametrize("source", ["settings", "environment"])
def test_langfuse_gets_its_path_keys_and_version(box, collector, session, source):
    configure(box, f"langfuse:\n  host: {collector.url}/\n  public_key: pk-lf-1\n  secret_key: ${{KEY}}")
    env = {"KEY": "sk-lf-2"}
    if source == "environment":
        box.path("~/.parley/config.yaml").unlink()
        env = {"LANGFUSE_BASE_URL": collector.url, "LANGFUSE_PUBLIC_KEY": "pk-lf-1", "LANGFUSE_SECRET_KEY": "sk-lf-2"}
    collector.answers = [{"body": '{"id": "job-1", "name": "queued"}'}]
    box.run("export-trace", env=env)
    (request,) = collector.requests
    assert request.path == "/api/public/otel/v1/traces"
    assert request.headers["Authorization"] == "Basic " + base64.b64encode(b"pk-lf-1:sk-lf-2").decode()
    assert request.headers["x-langfuse-ingestion-version"] == "4"


@pytest.mark.parametrize(("name", "path"), [("ENDPOINT", "/in/v1/traces"), ("TRACES_ENDPOINT", "/in")])
def test_the_standard_variables_name_a_collector(box, collector, session, name, path):
    box.path("~/.parley/config.yaml").unlink()
    headers = "Authorization=Basic%20YQ==, x-team = a"
    box.run(
        "export-trace", env={f"OTEL_EXPORTER_OTLP_{name}": f"{collector.url}/in", "OTEL_EXPORTER_OTLP_HEADERS": headers}
    )
    (request,) = collector.requests
    assert (request.path, request.headers["Authorization"], request.headers["x-team"]) == (path, "Basic YQ==", "a")


def test_settings_and_environment_are_never_mixed(box, collector, session):
    with Collector().start() as other:
        env = {"OTEL_EXPORTER_OTLP_ENDPOINT": other.url, "OTEL_EXPORTER_OTLP_HEADERS": "x-key=other"}
        box.run("export-trace", env={**env, "http_proxy": other.url})
        assert other.requests == []
    assert "x-key" not in collector.requests[0].headers


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("endpoint: nowhere", "use an address such as"),
        ("endpoint: 'http://[oops'", "use an address such as"),
        ("endpoint: URL:port", "use an address such as"),
        ("endpoint: http://me:hush@ADDRESS", "user name or password"),
        ("endpoint: URL\nheaders: hush", "not a mapping"),
        ('endpoint: URL\nheaders:\n  x-key: "hush\\nmore"', "header 1 is not valid"),
        ("endpoint: URL\nheaders:\n  x-key: ${UNSET}", "${UNSET}, which is not set"),
        ("langfuse:\n  host: URL\n  secret_key: hush", "lacks a key"),
        ("endpoint: URL\nlangfuse:\n  secret_key: hush", "keep one"),
    ],
)
def test_a_mistake_in_the_settings_is_named_without_the_key_and_loses_nothing(box, collector, session, text, message):
    configure(box, text.replace("URL", collector.url).replace("ADDRESS", collector.url.removeprefix("http://")))
    (line,) = box.run("export-trace", code=1).stderr.splitlines()
    assert message in line
    assert "hush" not in line
    session.path.unlink()
    configure(box, f"endpoint: {collector.url}/v1/traces")
    box.run("export-trace")
    assert_each_once(collector, 4)
    assert [request.path for request in collector.requests] == ["/v1/traces"]


@pytest.mark.parametrize("config", [None, "stale_threshold: 3\n# tracing:\n#   content: true\n"])
def test_the_hook_starts_no_python_unless_tracing_is_mentioned(box, config):
    if config:
        box.write("~/.parley/config.yaml", config)
    box.fake("python3", 'touch "$HOME/started"')
    assert box.hook("session-end") is None
    assert not box.path("~/started").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_hook_returns_while_the_collector_is_still_silent(box, collector, session, encoding):
    box.write("~/.parley/config.yaml", f"Tracing:\r\n  Endpoint: {collector.url}\r\n".encode(encoding))
    collector.may_answer.clear()
    assert box.hook("session-end", transcript_path=str(session.path)) is None
    collector.may_answer.set()
    wait_until(lambda: "Sent 4 spans" in box.log())


@pytest.mark.parametrize("with_path", [True, False])
def test_the_hook_sends_that_session_whole_with_its_subagents(box, collector, session, with_path):
    session.prompt().reply(tool="interrupted")
    Transcript(box, subagent="a").turn()
    Transcript(box, "other").turn()
    end_session(box, session if with_path else None, session_id="first")
    assert_each_once(collector, 4 + 3 + 2)
    assert {span.attributes["session.id"] for span in collector.spans} == {"first"}


def test_the_next_sessions_end_sends_what_was_kept(box, stopped, session):
    end_session(box, session)
    wait_until(lambda: "4 are kept" in box.log())
    assert "ERROR" in box.log()
    stopped.start()
    end_session(box, session_id="without-a-transcript")
    assert_each_once(stopped, 4)


@pytest.mark.parametrize(
    ("user", "project"),
    [
        ("endpoint: URL\nautomatic: false", "automatic: true"),
        ("endpoint: URL\nenabled: false", "enabled: true"),
        ("endpoint: URL", "enabled: false"),
        ("content: false", "automatic: true"),
    ],
)
def test_the_hook_starts_no_export_unless_the_user_chose_it(box, collector, session, user, project):
    configure(box, user.replace("URL", collector.url))
    box.write(".parley.yaml", f"tracing:\n  {project}\n")
    # An export would by now be running, held up by the silent collector, or have left a line in the log.
    env = {"OTEL_EXPORTER_OTLP_ENDPOINT": collector.url}
    collector.may_answer.clear()
    box.hook("session-end", transcript_path=str(session.path), env=env)
    assert str(session.path) not in box.call("ps", "-A", "-ww", "-o", "args").stdout
    assert "[SUCCESS]" in box.log()
    assert "export_trace: " not in box.log()


def test_the_hook_can_use_the_environments_collector_on_request(box, collector, session):
    configure(box, "automatic: true")
    end_session(box, session, env={"OTEL_EXPORTER_OTLP_ENDPOINT": collector.url})
    assert_each_once(collector, 4)


@settings(max_examples=50)
@given(name=st.text(min_size=1), text=st.text(min_size=1), count=st.integers(0, 2**62), ms=st.integers(0, 4 * 10**12))
def test_any_span_survives_the_outbox_and_the_schema(name, text, count, ms):
    span = spans.Span("ab" * 8, "cd" * 16, "", name, ms / 1000, ms / 1000, False, {"count": count}, {"text": text})
    with outbox.opened(create=False) as box:
        box.add([span, span])
        (decoded,) = decode(json.dumps(spans.request(box.waiting(), content=True)))
    assert (decoded.name, decoded.start, decoded.attributes) == (name, ms * 10**6, {"count": count, "text": text})
