import os

import pytest

from parley import places
from parley.decisions import index
from records import MADR, NYGARD, QUEUE, decision, one_of_each, outline
from sandbox import ROOT


def titles(box, *args, **options):
    return [found["title"] for found in box.json("find-decisions", *args, **options)]


def test_lists_every_kind_of_record_newest_first(box):
    one_of_each(box)
    listed = box.json("find-decisions")
    assert [(each["date"], each["source"], each["status"], each["title"]) for each in listed] == [
        ("2026-03-12", "spec", "confirmed", "Index products nightly"),
        ("2026-03-10", "consult", "confirmed", "Refund to the original card"),
        ("2026-03-10", "consult", "superseded", "Refund to store credit"),
        ("2026-03-02", "discuss", "rejected", "Carrier pigeons"),
        ("2026-03-02", "discuss", "confirmed", "Queue mail in Postgres"),
        ("2026-02-20", "council", "confirmed", "Region"),
        ("2026-01-05", "adr", "proposed", "Publish a changelog"),
        ("2025-12-01", "adr", "accepted", "Sign webhooks with HMAC"),
        ("2025-11-04", "adr", "accepted", "Keep invoices for ten years"),
        ("2025-10-01", "discuss", "confirmed", "Keep the logo"),
    ]
    assert all(box.path(each["path"]).is_file() for each in listed)
    assert titles(box, "--source", "adr", "--status", "accepted", "--limit", "1") == ["Sign webhooks with HMAC"]
    assert "2025-10-01  confirmed   Keep the logo  discuss/2025-10-01/" in box.run("find-decisions").stdout


def test_shows_what_each_kind_of_record_rejected(box):
    one_of_each(box)
    for option in ("Redis: a second store", "Mutual TLS", "vouchers", "Streaming updates", "Virginia"):
        assert f"  Rejected: {option}\n" in box.run("find-decisions", option, "--limit", "1").stdout


def test_a_cross_in_a_comparison_table_is_a_rejection(box):
    table = "| Solution | Cons | Decision |\n|---|---|---|\n| Cron | drifts | ❌ |\n| Timer | none | ✅ |"
    decision(box, "D01-timer", "Timers", f"A timer\n\n## Solution Comparison\n\n{table}")
    assert box.json("find-decisions")[0]["rejected"] == ["Cron: drifts"]


def test_finds_what_only_an_outline_or_the_talk_around_a_decision_holds(box):
    one_of_each(box)
    path = outline(box, "## ✅ Confirmed\n- D9: Throttle at sunset\n", folder=".discuss/2026-04-01/load")
    assert f"{path}:4" in box.run("find-decisions", "throttling").stdout
    assert {each["source"] for each in box.json("find-decisions", "chargebacks")} == {"consult"}


def test_more_words_and_title_words_rank_higher(box):
    decision(box, "D01-a", "Logging", "Plain lines.\n\n## Notes\n\nRedis, redis and redis again.")
    decision(box, "D02-b", "Redis for locks")
    decision(box, "D03-c", "Redis for sessions")
    decision(box, "D04-d", "Fonts")
    found = titles(box, "why did we choose Redis for sessions?")
    assert found == ["Redis for sessions", "Redis for locks", "Logging"]


def test_the_talk_around_decisions_does_not_outrank_them(box):
    box.write("docs/discussions/01-discussion-x.md", "# X\n\nFonts, icons.\n\n- Decision: Grids\n- Decision: Fonts\n")
    assert titles(box, "fonts", "icons") == ["Fonts", "Grids"]


def test_recall_passes_over_a_common_word(box):
    for number in range(5):
        decision(box, f"D0{number}-x", f"Step {number}", "It runs in batch mode.")
    assert box.run("find-decisions", "--recall", "Dark mode for the settings page").stdout == ""
    assert "Step" in box.run("find-decisions", "--recall", "Drop batch mode from the settings page").stdout


def test_word_forms_and_chinese(box):
    names = ["Cache retried requests", "使用本地缓存保存会话", "数据库迁移", "Postgres in the café", "Write it in C++"]
    for number, title in enumerate(names):
        decision(box, f"D0{number}-x", title)
    asked = {"caching": 0, "RETRIES": 0, "为什么选择缓存？": 1, "库": 2, "postgresql": 3, "ｃａｆｅ": 3, "c++": 4}
    for query, number in asked.items():
        assert titles(box, query) == [names[number]], query


@pytest.mark.parametrize("query", ['"', "NEAR(a b) AND *", "title:x", "'; DROP TABLE log; --", "-x", "🙂"])
def test_search_syntax_in_a_query_is_only_text(box, query):
    decision(box, "D01-fonts", "Fonts")
    assert box.run("find-decisions", "--", query).stdout.startswith("None of the 1 decisions matches")


def test_a_successor_comes_first_even_when_it_does_not_match(box):
    decision(box, "D01-a", "Poll the bank", head="**Superseded By**: D02")
    decision(box, "D02-b", "Nightly statements")
    link = "**Supersedes**: [D02](../../../2026-03-02/mail-queue/decisions/D02-b.md)"
    decision(box, "D01-c", "Webhooks", head=link, folder=".discuss/2026-05-01/bank")
    found = box.json("find-decisions", "polling")
    assert [(each["title"], each["status"]) for each in found] == [
        ("Webhooks", "confirmed"),
        ("Nightly statements", "superseded"),
        ("Poll the bank", "superseded"),
    ]
    assert (found[1]["supersedes"], found[1]["superseded_by"]) == ([found[2]["path"]], [found[0]["path"]])


def test_a_new_decision_can_replace_an_adr(box):
    old = box.write("docs/adr/0007-invoices.md", NYGARD)
    box.run("new-discussion", "Storage bills")
    box.run("record-decision", "Shred after six", "--choice", "Six", "--supersedes", old)
    assert [(each["title"], each["status"]) for each in box.json("find-decisions", "auditors")] == [
        ("Shred after six", "confirmed"),
        ("Keep invoices for ten years", "superseded"),
    ]


def test_a_proposal_supersedes_nothing_and_a_cycle_ends(box):
    decision(box, "D01-a", "Alpha")
    decision(box, "D02-b", "Beta", head="**Supersedes**: D01", status="Proposed")
    decision(box, "D03-c", "Gamma", head="**Supersedes**: D04")
    decision(box, "D04-d", "Delta", head="**Supersedes**: D03")
    assert [each["status"] for each in box.json("find-decisions", "alpha")] == ["confirmed"]
    assert titles(box, "gamma") == ["Delta", "Gamma"]


def test_which_decisions_name_a_file(box):
    box.write("src/mail/queue.py", "")
    decision(box, "D01-a", "By name", "It lives in queue.py.")
    decision(box, "D02-b", "In full", "See [the code](../../../../src/mail/queue.py) for the worker.")
    decision(box, "D03-c", "Others", "`tests/queue.py`, `src/mail/queue.pyc`, `old_queue.py` and the py queue")
    decision(box, "D04-d", "中文", "逻辑在queue.py里")
    assert titles(box, "--file", "src/mail/queue.py")[0] == "In full"
    assert set(titles(box, "--file", "queue.py", cwd=box.path("src/mail"))) == {"In full", "By name", "中文"}
    assert set(titles(box, "--file", "src/mail/")) == {"In full", "Others"}
    assert titles(box, "worker", "--file", "src/mail/queue.py") == ["In full"]
    assert "is not inside" in box.run("find-decisions", "--file", "../other", code=1).stderr


def test_configured_adr_folders(box):
    box.write(".adr-dir", "notes/why\r\n")
    box.write(".log4brains.yml", "project:\n  packages:\n    - name: api\n      adrFolder: './api/records' # ours\n")
    box.write("notes/why/0007-invoices.md", NYGARD)
    box.write("api/records/security/0001-hmac.md", MADR)
    for name in ("template.md", "README.md", "index.md"):
        box.write(f"notes/why/{name}", MADR)
    box.write("notes/why/glossary.md", "# Glossary\n")
    assert titles(box) == ["Sign webhooks with HMAC", "Keep invoices for ten years"]


def test_nothing_outside_the_project_is_read(box):
    secret = box.write("~/private/0001-secret.md", NYGARD)
    box.write(".adr-dir", "../private\n")
    box.path(f"{QUEUE}/decisions").mkdir(parents=True)
    box.path(f"{QUEUE}/decisions/D01-secret.md").symlink_to(secret)
    box.path("adr").symlink_to(secret.parent)
    done = box.run("find-decisions", "--json")
    assert done.stdout == "[]\n"
    assert done.stderr.count("leads outside") == 3


def test_an_unreadable_file_is_named_each_time_and_hides_no_other(box):
    decision(box, "D01-a", "Fonts")
    box.write(f"{QUEUE}/decisions/D02-b.md", b"# Caf\n\n\xe9\n")
    box.write(f"{QUEUE}/outline.md", b"\xff\xff\xff")
    for _ in range(2):
        done = box.run("find-decisions", "fonts")
        assert done.stdout.startswith("Fonts")
        assert f"skipped {QUEUE}/decisions/D02-b.md:3: the encoding is not UTF-8" in done.stderr


def test_results_follow_the_files(box):
    path = box.path(decision(box, "D01-a", "Use red"))
    assert titles(box, "red") == ["Use red"]
    before = path.stat()
    decision(box, "D01-a", "Use tan")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (titles(box, "red"), titles(box, "tan")) == ([], ["Use tan"])
    box.write("doc/adr/0007-x.md", NYGARD)
    path.unlink()
    assert titles(box) == ["Keep invoices for ten years"]


def test_the_cache_is_disposable_and_leaves_the_project_alone(box):
    decision(box, "D01-a", "Fonts")
    box.commit()
    assert titles(box, "font") == ["Fonts"]
    for cache in box.path("~/.parley/state/decisions").iterdir():
        cache.write_bytes(cache.read_bytes()[:5000])
    assert titles(box, "font") == ["Fonts"]
    assert titles(box, "font", env={"HOME": box.write("~/not-a-folder", "")}) == ["Fonts"]
    assert box.git("status", "--porcelain", "--ignored") == ""


def test_searches_that_start_together_all_answer(box):
    one_of_each(box)
    running = [box.start(ROOT / "bin/parley", "find-decisions", "invoices") for _ in range(4)]
    assert {each.communicate()[0].partition(" (")[0] for each in running} == {"Keep invoices for ten years"}


def test_a_council_without_a_decision_log_gives_the_decisions_in_its_notes(box):
    box.write(".claude/council/sessions/x/session.md", "# Council Session: Names\n")
    box.write(".claude/council/sessions/x/meeting-notes.md", "# Notes\n\n## Key Decisions\n\n- Name hosts for rivers\n")
    assert titles(box, "river") == ["Name hosts for rivers"]


def test_an_empty_project(box):
    assert box.run("find-decisions").stdout.startswith("No decisions yet")
    assert box.json("find-decisions", "anything") == []
    assert box.run("find-decisions", "--recall", "--", "anything").stdout == ""


def test_recall_gives_what_bears_on_a_topic_or_nothing(box):
    one_of_each(box)

    def recall(topic):
        return box.run("find-decisions", "--recall", "--", topic).stdout

    assert recall("Should we move to Redis?").splitlines()[1:] == [
        "- Queue mail in Postgres (confirmed, 2026-03-02, discuss): An outbox table. Rejected: Redis"
        f" [{QUEUE}/decisions/D01-outbox.md]"
    ]
    assert recall("Design a new approach for the dark theme") == ""
    assert recall("A portal for auditors") == ""


def test_recall_is_bounded(box):
    for number in range(20):
        decision(box, f"D{number:02}-x", "缓存" * 200, "缓存" * 2000)
    said = box.run("find-decisions", "--recall", "缓存").stdout
    assert 0 < len(said.encode()) <= 1500


def test_starting_a_discussion_a_room_or_a_council_recalls(box):
    one_of_each(box)
    topic = "Shred invoices sooner"
    for command in (
        ["room", "open", "--skill", "party", "--session", "s1", "--topic", topic],
        ["new-discussion", topic],
    ):
        assert "doc/adr/0007-keep-invoices.md" in box.run(*command).stdout
    assert "doc/adr/0007-keep-invoices.md" in box.run("council-start", "--mode", "standard", topic).stdout


def test_a_title_is_not_printed_twice(box):
    decision(box, "D01-mail", "Queue mail.", "queue mail")
    long = "Retry mail " + "again and " * 14 + "stop"
    box.write("docs/discussions/01-discussion-a.md", f"# A\n## Decisions\n- Keep mail a year. Ask Legal.\n- {long}\n")
    output = box.run("find-decisions", "mail").stdout
    assert "Chose:" not in output and "  Detail: Ask Legal.\n" in output and output.count(long) == 1
    assert box.run("find-decisions", "--recall", "mail").stdout.lower().count("queue mail") == 1


def test_in_a_subfolder_it_says_where_paths_start(box):
    decision(box, "D01-mail", "Queue mail")
    below = box.write("src/a.py", "").parent
    assert box.run("find-decisions", "mail", cwd=below).stdout.startswith(f"Paths start at {box.project}\n")
    assert "Paths start" not in box.run("find-decisions", "mail").stdout


@pytest.mark.parametrize("words", ["original card", "nightly", "frankfurt"])
def test_a_discussion_can_replace_a_decision_that_shares_its_file(box, words):
    one_of_each(box)
    old = box.json("find-decisions", words)[0]
    for _ in range(2):
        done = box.run(
            "record-decision", "Start over", "--choice", "Anew", "--supersedes", f"{old['path']}:{old['line']}"
        )
    assert f"{old['key']})" in box.read(done.stdout.splitlines()[0])
    new, replaced, *_ = box.json("find-decisions", words)
    assert (new["supersedes"], replaced["key"], replaced["status"]) == ([old["key"]], old["key"], "superseded")
    box.run("check-decisions")


def weakness(box, *args):
    return {found["title"]: found["weak"] for found in box.json("find-decisions", *args)}


def test_short_and_long_forms_of_a_word_find_each_other(box):
    names = ["Host PostgreSQL", "Back up Postgres", "Auth by token", "Authentication log", "Redis", "Redirects"]
    for number, title in enumerate([*names, "Redistribute load"]):
        decision(box, f"D0{number}-x", title)
    assert weakness(box, "postgres") == {"Host PostgreSQL": False, "Back up Postgres": False}
    assert titles(box, "postgresql") == ["Host PostgreSQL", "Back up Postgres"]
    assert weakness(box, "auth") == {"Auth by token": False, "Authentication log": True}
    found = titles(box, "redis")
    assert found[0] == "Redis" and "Redirects" not in found


def test_a_weak_match_is_marked(box):
    decision(box, "D01-a", "Redis for sessions", "One shared store.\n\n## Notes\n\nThe cluster is small.")
    decision(box, "D02-b", "Fonts")
    assert weakness(box, "Why didn't we go with Redis?") == {"Redis for sessions": False}
    assert weakness(box, "small cluster") == {"Redis for sessions": False}
    assert weakness(box, "kubernetes cluster upgrades") == {"Redis for sessions": True}
    said = box.run("find-decisions", "kubernetes cluster upgrades").stdout
    assert said.splitlines()[0].endswith("[weak match]") and "No decision matches well" in said
    assert "weak" not in box.run("find-decisions", "redis").stdout


def test_a_record_ranks_above_an_outline_line_unless_it_is_weak(box):
    decision(box, "D01-a", "Sessions", "In the database.\n\n## Notes\n\nMemcached forgets. " + "So it goes. " * 50)
    outline(box, "## ❌ Rejected\n- Memcached cluster\n")
    assert titles(box, "memcached") == ["Sessions", "Memcached cluster"]
    assert titles(box, "memcached cluster") == ["Memcached cluster", "Sessions"]


def test_search_words_find_a_record_and_follow_its_edits(box):
    decision(box, "D01-a", "An outbox table", head="**Keywords**: email, background jobs")
    assert weakness(box, "background job") == {"An outbox table": False}
    assert "An outbox table" in box.run("find-decisions", "--recall", "Send email later").stdout
    decision(box, "D01-a", "An outbox table", head="**Keywords**: email")
    assert titles(box, "background job") == []


def test_a_deferred_item_is_found(box):
    outline(box, "## ⏸️ Deferred\n- Bounce handling\n")
    assert [(each["title"], each["status"]) for each in box.json("find-decisions", "bounces")] == [
        ("Bounce handling", "deferred")
    ]


def test_titles_come_with_the_matches_when_they_fit(box):
    one_of_each(box)
    said = box.run("find-decisions", "--with-titles", "invoices").stdout
    assert said.startswith("Keep invoices for ten years (") and said.count("Keep invoices for ten years (") == 1
    assert all(title in said for title in titles(box))
    assert f"{QUEUE}/decisions/\n  Queue mail in Postgres (confirmed) D01-outbox.md\n" in said
    said = box.run("find-decisions", "--with-titles", "--status", "proposed", "zebras").stdout
    assert said.startswith("None of the") and "Publish a changelog" in said and "Postgres" not in said
    box.run("find-decisions", "--with-titles", "--json", "invoices", code=2)


def test_a_large_log_gives_some_titles_only_when_words_find_little(box):
    items = "".join(f"- Decision: Rule {number} for 缓存 and the many things it holds\n" for number in range(200))
    box.write("docs/discussions/01-discussion-x.md", f"# X\n\n{items}")
    assert box.run("find-decisions", "--with-titles", "rule").stdout.count("Rule ") == 10
    said = box.run("find-decisions", "--with-titles", "zebras").stdout
    assert "of the 200 decisions;" in said
    assert 7000 < len(said.encode()) < 8500


def test_recall_quotes_only_what_is_in_force(box):
    for number, status in enumerate(["Superseded", "Deprecated", "Proposed", "Simmering"]):
        decision(box, f"D0{number}-x", f"Tariff{'abcd'[number]} billing", "Charge monthly", status=status)
    said = box.run("find-decisions", "--recall", "billing").stdout
    assert "Charge monthly" not in said
    assert (said.count(": not in force."), said.count(": not known to be in force.")) == (3, 1)
    decision(box, "D09-x", "Billing for teams and their many members", "Charge yearly")
    assert "Charge yearly" in box.run("find-decisions", "--recall", "billing").stdout.splitlines()[1]


def test_recall_passes_over_one_word_in_the_prose_of_a_choice(box):
    choice = "Every team gets a Grafana board of its own, and looks at it before and after each release."
    decision(box, "D01-x", "Dashboards", choice)
    assert box.run("find-decisions", "--recall", "Plan the team offsite").stdout == ""
    for topic in ("Should we move to Grafana?", "Grafana alerts at a release"):
        assert "Dashboards" in box.run("find-decisions", "--recall", topic).stdout


def test_a_search_with_very_many_matches_gives_each_once(box):
    items = "".join(f"- Decision: Rule {number}\n" for number in range(1100))
    box.write("docs/discussions/01-discussion-x.md", f"# X\n\n{items}")
    decision(box, "D01-a", "Fonts", "Serif.\n\n## Notes\n\nAs a rule.")
    found = titles(box, "rule", "--limit", "0")
    assert (len(found), len(set(found)), found[-1]) == (1101, 1101, "Fonts")


def test_a_change_to_any_reader_starts_a_new_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(places, "CODE", tmp_path)
    monkeypatch.setattr(places, "data", lambda: tmp_path / "data")
    names = {index.cache_path(tmp_path)}
    for reader in ("markdown.py", "council/summary.py", "formats/adr.py"):
        path = tmp_path / "lib/parley" / reader
        path.parent.mkdir(parents=True, exist_ok=True)
        for code in ("old = 1", "newer = 1"):
            path.write_text(code)
            names.add(index.cache_path(tmp_path))
    assert len(names) == 7


@pytest.mark.parametrize(
    ("title", "unrelated", "related"),
    [
        ("Papel em vez de folha para o envio", "pizza em vez de sushi para o almoço", "por que papel em vez de folha"),
        ("Papel para los envíos de la tienda", "pizza para los viernes de la oficina", "por qué el papel"),
        ("Papier für den Versand mit der Post", "Pizza für den Abend mit der Familie", "warum das Papier"),
        ("Du papier pour les envois de la boutique", "des pizzas pour les amis de la rue", "pourquoi du papier"),
        ("紙袋を採用することについて", "昼食を注文することについて", "なぜ紙袋を採用するのか"),
        ("Publish under MIT", "pizza for lunch", "MIT"),
    ],
)
def test_the_small_words_of_a_language_recall_nothing(box, title, unrelated, related):
    box.write("docs/adr/0001-a.md", f"# {title}\n\nStatus: accepted\n\n## Decision\n\n{title}\n")
    assert box.run("find-decisions", "--recall", unrelated).stdout == ""
    assert [found["weak"] for found in box.json("find-decisions", related)] == [False]
