"""An OTLP receiver on loopback that decodes with the real schema, and transcripts to send to it."""

import base64
import json
import re
import threading
import time
from contextlib import suppress
from datetime import datetime, timezone
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from google.protobuf import json_format
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest


def decode(body):
    """The spans of a request. Any field or value that the schema does not allow raises."""
    request = json.loads(body)
    for span in (s for r in request["resourceSpans"] for scope in r["scopeSpans"] for s in scope["spans"]):
        # OTLP's JSON differs from protobuf's in one way: ids are hex, not base64.
        for name, digits in (("traceId", 32), ("spanId", 16), ("parentSpanId", 16)):
            if name in span or name != "parentSpanId":
                assert re.fullmatch(f"[0-9a-f]{{{digits}}}", span[name])
                span[name] = base64.urlsafe_b64encode(bytes.fromhex(span[name])).decode()
    message = ExportTraceServiceRequest.FromString(
        json_format.ParseDict(request, ExportTraceServiceRequest()).SerializeToString()
    )
    return [
        SimpleNamespace(
            id=span.span_id.hex(),
            trace=span.trace_id.hex(),
            parent=span.parent_span_id.hex(),
            name=span.name,
            start=span.start_time_unix_nano,
            end=span.end_time_unix_nano,
            failed=span.status.code == span.status.STATUS_CODE_ERROR,
            attributes={pair.key: getattr(pair.value, pair.value.WhichOneof("value")) for pair in span.attributes},
        )
        for resource in message.resource_spans
        for scope in resource.scope_spans
        for span in scope.spans
    ]


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_POST(self):
        collector = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        collector.requests.append(SimpleNamespace(path=self.path, headers=self.headers, body=body))
        collector.may_answer.wait(120)
        answer = collector.answers.pop(0) if collector.answers else {}
        if answer.get("hang_up"):
            return
        status = answer.get("status", 413 if len(body) > collector.most_bytes else 200)
        if status == 200:
            assert self.headers["Content-Type"] == "application/json"
            collector.spans += decode(body)
        reply = answer.get("body", "{}").encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(reply), **answer.get("headers", {})}.items():
            self.send_header(name, str(value))
        with suppress(ConnectionError):  # Some tests make the sender give up first.
            self.end_headers()
            self.wfile.write(reply)

    do_GET = do_POST


class Collector(ThreadingHTTPServer):
    """Its port is taken at once, but refuses connections until start(). `answers` scripts the next replies."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler, bind_and_activate=False)
        self.server_bind()
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.spans, self.answers = [], [], []
        self.most_bytes, self.may_answer, self.started = 1_000_000, threading.Event(), False
        self.may_answer.set()

    def start(self):
        self.server_activate()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        self.started = True
        return self

    def __exit__(self, *error):
        self.may_answer.set()
        if self.started:
            self.shutdown()
        self.server_close()

    def of_type(self, kind):
        return [span for span in self.spans if span.attributes["langfuse.observation.type"] == kind]

    def tokens(self):
        """Input, output, cache read and cache write, summed as Langfuse would: over every span that has them."""
        details = (span.attributes.get("langfuse.observation.usage_details") for span in self.spans)
        return [sum(column) for column in zip(*(json.loads(text).values() for text in details if text))]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)


class Transcript:
    """A Claude Code transcript, written as a session goes. Each line is a second after the last."""

    def __init__(self, box, session="first", folder=None, subagent="", day="2026-03-01"):
        self.folder, self.session, self.subagent = str(folder or box.project), session, subagent
        name = f"{session}/subagents/agent-{subagent}" if subagent else session
        self.path = box.write(f"~/.claude/projects/{re.sub('[^A-Za-z0-9]', '-', self.folder)}/{name}.jsonl", "")
        self.go_to(day)

    def go_to(self, day):
        self.clock = int(datetime.fromisoformat(f"{day}T12:00:00+00:00").timestamp())
        return self

    def line(self, kind, **message):
        self.clock += 1
        record = {
            "type": kind,
            "message": message,
            "uuid": self._id("line"),
            "timestamp": datetime.fromtimestamp(self.clock, timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.000Z"),
            "sessionId": self.session,
            "cwd": self.folder,
            "isSidechain": bool(self.subagent),
        }
        with self.path.open("a") as file:
            file.write(json.dumps(record) + "\n")
        return self

    def _id(self, kind):
        return f"{kind}_{self.session}_{self.subagent}_{self.clock}".ljust(24, "_")

    def prompt(self, text="hello"):
        return self.line("user", content=text)

    def reply(self, text="done", model="opus", tokens=100, output=20, stop="end_turn", tool=None, again=False):
        """With again, another line of the last model call."""
        self.call = self.call if again else self._id("msg")
        self.tool = self._id("toolu")
        block = {"type": "text", "text": text}
        block = {"type": "tool_use", "id": self.tool, "name": "Bash", "input": {"command": tool}} if tool else block
        usage = {"input_tokens": tokens, "output_tokens": output}
        usage.update(cache_read_input_tokens=30, cache_creation_input_tokens=10)
        return self.line("assistant", id=self.call, model=model, content=[block], usage=usage, stop_reason=stop)

    def result(self, text="ok", failed=False):
        block = {"type": "tool_result", "tool_use_id": self.tool, "content": text, "is_error": failed}
        return self.line("user", content=[block])

    def turn(self, prompt="hello", **reply):
        return self.prompt(prompt).reply(**reply)

    def fork(self, box, session, day):
        """A new session that begins with a copy of this one, as --fork-session writes it."""
        copy = Transcript(box, session, day=day).line("queue-operation")
        with copy.path.open("a") as file:
            file.write(self.path.read_text().replace(f'"sessionId": "{self.session}"', f'"sessionId": "{session}"'))
        return copy
