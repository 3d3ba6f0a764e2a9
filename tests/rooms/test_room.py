"""Consult and party, through `room`. How a voice sounds is the model's part; what it is told is tested here."""

import re
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from parley.formats import progress, record, roster
from parley.rooms import notes, storage
from parley.rooms.room import Room
from records import one_of_each
from sandbox import ROOT

PROGRESS = "docs/plans/.cpm-progress-s1.md"
ROSTER = "docs/agents/roster.yaml"
DEFAULTS = roster.parse((ROOT / "agents/roster.yaml").read_text(), "roster")
NAMES = [agent.display_name for agent in DEFAULTS]
OWN_ROSTER = """\
# Our people
agents:
  - name: dba
    displayName: Noor
    icon: "\\U0001F5C4"
    role: Database Administrator
    personality: >
      Asks for the
      query plan.
    communicationStyle: Brief.
  - name: law
    displayName: 李明
    icon: "\\uD83D\\uDCCB"
    role: 法律顾问
    personality: Asks who is liable.
"""


@pytest.fixture
def room(box):
    def run(*args, code=0, session="s1", **options):
        done = box.run("room", *args, "--session", session, code=code, **options)
        return done.stderr if code else done.stdout

    return run


@pytest.fixture
def pair(room):
    room("open", "--skill", "consult", "--topic", "Order storage", "Margot")
    room("invite", "Bella")


def speaking(output):
    return re.findall(r"\*\*(.+?)\*\*", re.search(r"^Speaking: (.*)", output, re.MULTILINE)[1])


def personas_in(output):
    return [agent.display_name for agent in DEFAULTS if agent.personality in output]


def field(box, name):
    return progress.parse(box.read(PROGRESS)).field(name)


def records(box):
    return sorted(path.name for path in box.path("docs/discussions").glob("*.md"))


# Entering


@pytest.mark.parametrize("words", ["Margot", "MARGOT", "architect", "the Software Architect"])
def test_an_agent_chosen_by_name_or_role_answers_first_and_alone(room, words):
    output = room("open", "--skill", "consult", *words.split())
    assert speaking(output) == personas_in(output) == ["Margot"]
    assert speaking(room("turn")) == ["Margot"]


def test_the_model_is_given_the_personality_and_style_of_the_agent(room):
    margot = DEFAULTS[1]
    assert f"🏗️ **Margot**, Software Architect. {margot.personality} {margot.style}" in room("open", "Margot")


def test_with_no_agent_the_user_is_asked_to_pick(room, box):
    output = room("open", "--skill", "consult")
    assert all(f"{agent.display_name}, {agent.role}" in output for agent in DEFAULTS)
    assert output.endswith("Ask the user whom to invite.\n")
    assert (personas_in(output), field(box, "Active agents")) == ([], "")


def test_opening_saves_the_agents_and_the_lead(room, box):
    room("open", "--skill", "consult", "--topic", "Order storage", "Margot")
    head = box.read(PROGRESS)
    assert head.startswith("# CPM Session State\n\n**Skill**: cpm:consult\n")
    assert "**Topic**: Order storage\n**Active agents**: Margot\n**Lead**: user\n" in head
    assert box.git("status", "--porcelain") == ""


def test_a_room_works_without_a_session_id_and_from_a_subfolder(box):
    folder = box.write("src/deep/a.py", "").parent
    box.run("room", "open", "qa", cwd=folder)
    assert "**Active agents**: Tomas" in box.read("docs/plans/.cpm-progress.md")
    path = box.run("room", "close", "Tomas: try it twice.", cwd=folder).stdout.splitlines()[0]
    assert "try it twice" in (folder / path).read_text()


def test_opening_again_keeps_the_room_and_refuses_another_topic(room, box, pair):
    room("note", "Margot: keep the history.")
    before = box.read(PROGRESS)
    assert speaking(room("open", "--topic", "Order storage", "Margot")) == ["Margot", "Bella"]
    assert "room close" in room("open", "--topic", "Billing", code=1)
    assert box.read(PROGRESS) == before


def test_another_skills_progress_is_never_overwritten(room, box):
    box.write(PROGRESS, "# CPM Session State\n\n**Skill**: cpm:spec\n")
    assert "belongs to cpm:spec" in room("open", "Margot", code=1)
    assert "cpm:spec" in box.read(PROGRESS)


def test_opening_recalls_what_an_earlier_room_decided(room, pair):
    room("close", "Decision: Keep orders in Postgres. Why: joins.")
    assert "Keep orders in Postgres" in room("open", "--topic", "Moving orders out of Postgres", "Sable")


# Who is present


@pytest.mark.parametrize(("words", "name"), [("Bella", "Bella"), ("the architect", "Margot"), ("designer", "Priya")])
def test_an_invited_agent_joins_and_says_hello(room, box, words, name):
    room("open", "Ren")
    output = room("invite", words)
    assert f"{name} joins." in output and f"{name} says hello" in output
    assert personas_in(output) == [name]
    assert (field(box, "Active agents"), field(box, "Lead")) == (f"Ren, {name}", "user")


def test_inviting_someone_present_changes_nothing(room, box, pair):
    before = box.read(PROGRESS)
    assert room("invite", "bella").startswith("Bella is already in the room.")
    assert box.read(PROGRESS) == before


def test_an_ambiguous_role_lists_the_candidates_unless_only_one_is_present(room, pair):
    assert "Tomas (QA Engineer), Casey (Test Engineer), Sable (DevOps Engineer)" in room("invite", "engineer", code=1)
    room("invite", "Casey")
    assert room("dismiss", "the engineer").startswith("Casey leaves.")


@pytest.mark.parametrize("words", ["that idea", "?", "the"])
def test_words_that_name_nobody_change_nothing(room, box, pair, words):
    assert "nobody is called" in room("dismiss", words, code=1)
    assert field(box, "Active agents") == "Margot, Bella"


def test_a_dismissed_agent_stops_speaking(room, box, pair):
    assert speaking(room("dismiss", "Bella")) == ["Margot"]
    assert field(box, "Active agents") == "Margot"
    assert room("dismiss", "Bella").startswith("Bella is not in the room.")


def test_dismissing_the_leader_returns_the_lead_to_the_user(room, box, pair):
    room("lead", "Bella")
    assert "the lead returns to the user" in room("dismiss", "Bella")
    assert field(box, "Lead") == "user"


def test_dismissing_the_only_agent_asks_for_another_and_stays_open(room, box):
    room("open", "Margot")
    assert room("dismiss", "Margot").endswith("Ask the user whom to invite.\n")
    assert records(box) == []
    assert speaking(room("invite", "Elli")) == ["Elli"]


def test_the_first_invited_speaks_first_and_the_rest_in_roster_order(room):
    room("open", "Sable")
    assert speaking(room("invite", "Ren, Bella, Jordan")) == ["Sable", "Jordan", "Bella", "Ren"]
    assert speaking(room("dismiss", "Sable")) == ["Ren", "Jordan", "Bella"]


def test_a_council_persona_comes_as_a_guest(room, box, pair):
    assert "Premortem" in room("invite", "the skeptic")
    assert room("invite", "architect").startswith("Margot is already")
    assert speaking(room("invite", "the council's architect"))[2:] == ["Council Skeptic", "Council Architect"]
    assert "**Council Skeptic** *(leading)*" in room("lead", "skeptic")
    box.write(".parley/agents/council-tax-law.md", "---\ndescription: Lens — tax\n---\nAsks what is owed.\n")
    assert "**Council Tax Law**, tax. Asks what is owed." in room("invite", "tax law")
    assert "Council Tax Law" in box.json("room", "roster")["guests"]


# The lead


def test_the_leader_is_marked_and_told_to_probe(room, box, pair):
    output = room("lead", "Margot")
    assert "Speaking: 🏗️ **Margot** *(leading)*\n" in output
    assert "Margot drives" in output and "probing question" in output
    assert field(box, "Lead") == "Margot"


def test_the_others_defer_to_the_leader_unless_addressed(room, pair):
    assert "Silent unless addressed: Bella" in room("lead", "Margot")
    assert speaking(room("turn")) == ["Margot"]
    assert speaking(room("turn", "--to", "Bella")) == ["Bella", "Margot"]
    assert "not in the room" in room("turn", "--to", "Ren", code=1)


def test_an_invitation_leaves_the_lead_where_it_is(room, box, pair):
    room("lead", "Margot")
    assert speaking(room("invite", "Ren")) == ["Ren", "Margot"]
    assert field(box, "Lead") == "Margot"


def test_the_lead_given_to_someone_absent_invites_them(room, box, pair):
    assert personas_in(room("lead", "devops")) == ["Sable"]
    assert (field(box, "Active agents"), field(box, "Lead")) == ("Margot, Bella, Sable", "Sable")


def test_the_user_takes_the_lead_back(room, box, pair):
    room("lead", "Margot")
    output = room("lead", "User")
    assert "(leading)" not in output and "answer what was asked" in output
    assert (speaking(output), field(box, "Lead")) == (["Margot", "Bella"], "user")


@pytest.mark.parametrize(
    ("answer", "lead", "present"), [("accept", "Priya", "Margot, Bella, Priya"), ("decline", "Margot", "Margot, Bella")]
)
def test_a_proposed_handover_waits_for_the_users_word(room, box, pair, answer, lead, present):
    room("lead", "Margot")
    room("propose", "ux")
    assert "Ask the user whether Priya should lead" in room("show")
    assert (field(box, "Lead"), field(box, "Active agents")) == ("Margot", "Margot, Bella")
    assert speaking(room(answer)) == [lead]
    assert (field(box, "Lead"), field(box, "Active agents"), field(box, "Proposed lead")) == (lead, present, "")


@pytest.mark.parametrize("event", [("lead", "user"), ("dismiss", "Margot"), ("dismiss", "Bella")])
def test_a_proposal_needs_a_leader_and_lapses_when_things_change(room, pair, event):
    assert "only a leading agent" in room("propose", "Bella", code=1)
    room("lead", "Margot")
    room("propose", "Bella")
    room(*event)
    assert "no handover is waiting" in room("accept", code=1)


# Party


def test_a_party_prints_a_persona_only_when_it_comes_to_speak(room, box):
    assert personas_in(room("open", "--skill", "party", "--topic", "Search")) == []
    assert field(box, "Agents loaded") == ", ".join(NAMES)
    first = room("turn", "Margot", "Sable", "--to", "Bella")
    assert speaking(first) == ["Bella", "Margot", "Sable"]
    assert sorted(personas_in(first)) == ["Bella", "Margot", "Sable"]
    second = room("turn", "Bella", "Margot", "Sable")
    assert (speaking(second), personas_in(second)) == (["Bella", "Margot", "Jordan"], ["Jordan"])
    assert speaking(room("turn", "Margot", "--to", "Bella")) == ["Bella", "Margot", "Priya"]
    assert "the user leads a party" in room("lead", "Bella", code=1)
    room("close", "Bella: index the titles.")
    assert "**Agents**: Bella, Margot, Sable, Jordan, Priya\n" in box.read("docs/discussions/01-discussion-search.md")


some_names = st.lists(st.sampled_from(NAMES), max_size=4)


@given(st.lists(st.tuples(some_names, some_names), max_size=12))
def test_a_party_turn_has_two_or_three_voices_with_the_addressed_and_a_new_one(turns):
    party = Room("party", present=list(NAMES))
    for addressed, relevant in turns:
        earlier = [[], [], *party.turns]
        voices = party.party_turn(addressed, relevant)
        assert set(addressed) <= set(voices) and len(set(voices)) == len(voices)
        assert 2 <= len(voices) <= max(3, len(set(addressed)))
        assert set(voices) & set(earlier[-1]) & set(earlier[-2]) <= {*addressed, *relevant[:1]}
        assert set(voices) - set(earlier[-1]) or len({*addressed, *relevant[:1]}) >= 3
        assert set(relevant[:1]) <= set(voices) or len(set(addressed)) >= 3


def test_left_to_itself_a_party_hears_everyone():
    party = Room("party", present=list(NAMES))
    assert {name for _ in range(5) for name in party.party_turn([], [])} == set(NAMES)


def test_a_party_becomes_a_consultation_with_its_notes(room, box):
    room("open", "--skill", "party", "--topic", "Search")
    room("note", "Priya: nobody reads page two.")
    assert speaking(room("open", "--skill", "consult", "Priya")) == ["Priya"]
    assert field(box, "Skill") == "cpm:consult" and "page two" in box.read(PROGRESS)


# The roster


def test_the_default_roster_has_the_documented_people():
    assert [f"{agent.name} {agent.display_name} {agent.icon} {agent.role}" for agent in DEFAULTS] == [
        "pm Jordan 📋 Product Manager",
        "architect Margot 🏗️ Software Architect",
        "dev Bella 💻 Senior Developer",
        "ux Priya 🎨 UX Designer",
        "qa Tomas 🔍 QA Engineer",
        "test Casey 🧪 Test Engineer",
        "devops Sable 🚀 DevOps Engineer",
        "writer Elli 📝 Technical Writer",
        "sm Ren 🔄 Scrum Master",
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_projects_roster_replaces_the_default(room, box, encoding):
    box.write(ROSTER, OWN_ROSTER.replace("\n", "\r\n").replace("role: ", "Role:\xa0").encode(encoding))
    assert "🗄 **Noor**, Database Administrator. Asks for the query plan. Brief." in room("open", "DBA")
    assert "📋 **李明**" in room("invite", "顾问")
    assert "nobody is called" in room("invite", "Margot", code=1)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Brief.", "Brief: very.", ":10: invalid YAML"),
        ("    role: 法律顾问\n", "", ":11: this agent has no role"),
        ("  - name: law", "    name: law", ":11: 'name' is given twice"),
        ("李明", "noor", ":11: the name 'noor' is taken"),
        ("李明", "User", ":11: the name 'user' is taken"),
        ("李明", "Li, Ming", ":11: the displayName 'Li, Ming' has a comma"),
        ("Brief.", "[a, b]", ":10: communicationStyle is a list"),
        ("agents:", "people:", ":1: expected `agents:`"),
        (OWN_ROSTER, "", ":1: expected `agents:`"),
    ],
)
def test_a_broken_roster_is_an_error_with_its_line(room, box, old, new, message):
    box.write(ROSTER, OWN_ROSTER.replace(old, new))
    assert ROSTER + message in room("open", "Margot", code=1)
    assert not box.path(PROGRESS).exists()


def test_with_no_roster_at_all_it_stops(box):
    for part in ("bin", "lib"):
        shutil.copytree(ROOT / part, box.folder / "bare" / part)
    assert "there is no roster" in box.call(box.folder / "bare/bin/parley", "room", "open", code=1).stderr


def test_a_roster_that_breaks_midway_costs_no_notes(room, box, pair):
    box.write(ROSTER, "agents: [")
    room("close", "Margot: keep the history.")
    assert records(box) == ["01-discussion-order-storage.md"]


# The library


def test_the_library_offers_documents_scoped_to_party_or_all(room, box):
    scopes = {"listed": "[spec, party]", "string": "all", "commas": "do, Party", "other": "[spec]", "near": "install"}
    for name, scope in scopes.items():
        box.write(f"docs/library/{name}.md", f"---\ntitle: On {name}\nscope: {scope}\nsummary: >\n  Short.\n---\nBODY")
    box.write("docs/library/broken.md", "---\ntitle: [\n---\n")
    box.write("docs/library/bare.md", "# No front matter")
    box.write("docs/library/binary.md", b"\x89PNG\x00\xff")
    output = room("open", "Margot")
    assert sorted(re.findall(r"docs/library/(\w+)", output)) == [
        "bare",
        "binary",
        "broken",
        "commas",
        "listed",
        "string",
    ]
    assert "On listed: Short." in output and "BODY" not in output


def test_with_no_library_or_no_match_nothing_is_said(room, box):
    assert "Library" not in room("open", "Margot")
    box.write("docs/library/a.md", "---\nscope: [spec]\n---\n")
    assert "Library" not in room("open", "Margot")


def test_a_large_library_shows_the_closest_documents_and_counts_the_rest(room, box):
    for number in range(60):
        box.write(f"docs/library/a{number}.md", f"---\nscope: all\nsummary: {'words ' * 200}\n---\n")
    box.write("docs/library/z.md", "---\nscope: all\nsummary: How refunds work\n---\n")
    output = room("open", "--topic", "Refund rules", "Margot")
    shown = re.findall(r"^- docs/library/(\w+)", output, re.MULTILINE)
    assert shown[0] == "z" and len(shown) < 10
    assert f"and {61 - len(shown)} more in docs/library/" in output


# Notes, compaction and the record


def test_what_the_hook_restores_is_enough_to_carry_on(room, box, pair):
    room("lead", "Bella")
    room("note", "Margot: keep the history. Thread: an old one")
    room("note", "Decision: Use Postgres. Thread: how long to keep orders")
    restored = str(box.hook("session-start", session_id="s1", source="compact"))
    for part in ("Order storage", "Margot, Bella", "**Lead**: Bella", "keep the history", "Use Postgres", "how long"):
        assert part in restored
    assert "an old one" not in restored
    shown = box.run(*re.search(r"parley (room show[^`]*)", restored)[1].split()).stdout
    assert (personas_in(shown), speaking(shown)) == (["Margot", "Bella"], ["Bella"])


def test_closing_writes_the_record_then_offers_the_pipeline(room, box, pair):
    room("note", "Decision: Use files. Open: Who may refund?\n\nMargot: keep the history.")
    room("dismiss", "Bella")
    box.write(".parley/drafts/n.md", "- Decision: Use Postgres.\n- Why: joins.\n- Dissent: Bella.\n- Replaces: D1\n")
    path, filed, offer = room("close", "--from", ".parley/drafts/n.md").splitlines()
    assert (path, filed) == ("docs/discussions/01-discussion-order-storage.md", "D2: Use Postgres")
    assert "discover, spec, epics, or stopping here" in offer
    assert re.sub(r"\d{4}-\d\d-\d\d", "DATE", box.read(path)) == (
        f"# Discussion: Order storage\n\n**Date**: DATE\n**Agents**: Margot, Bella\n**Voices**: {record.VOICES}\n\n"
        "## Discussion Highlights\n\n### Decisions\n\n- **Decision D1** (replaced by D2): Use files.\n"
        "- **Decision D2**: Use Postgres.\n  - Why: joins.\n  - Dissent: Bella.\n  - Replaces: D1\n\n"
        "### Open questions\n\n- **Open Q1**: Who may refund?\n\n### Key points so far\n\n- Margot: keep the history.\n"
    )
    assert list(box.path("docs/plans").glob(".cpm-progress*")) == []
    found = {each["title"]: each["status"] for each in box.json("find-decisions")}
    assert found == {"Use files": "superseded", "Use Postgres": "confirmed"}


def test_consult_and_party_leave_the_same_record(room, box):
    for skill in ("consult", "party"):
        room("open", "--skill", skill, "--topic", "Search", "Margot, Bella")
        room("turn", "--to", "Margot", "--to", "Bella")
        room("close", "Decision: Index the titles.")
    first, second = (box.read(f"docs/discussions/{name}") for name in records(box))
    assert first == second


def test_a_repeated_note_is_kept_once_and_an_answer_closes_its_question(room, box, pair):
    for _ in range(2):
        assert "Q1: Who may refund?" in room("note", "Margot: it matters. Open: Who may refund?")
    assert "the room has Q1" in room("note", "Decision: Only support. Replaces: Q7", code=1)
    text = box.read(room("close", "Decision: Only support. Replaces: Q1").splitlines()[0])
    assert (text.count("it matters"), text.count("Who may"), record.parse(text).open_questions) == (1, 1, [])


def test_a_stale_draft_revives_no_decision(room, box, pair):
    for _ in range(2):
        room("note", "Decision: Use files. Decision: Use Postgres. Replaces: D1")
    assert "repeats D1, which D2 replaced" in room("note", "Decision: Use files.", code=1)
    found = record.read(box.path(room("close", "Decision: Use files. Replaces: D2").splitlines()[0]))
    assert [item.superseded_by for item in found.decisions] == ["D2", "D3", ""]


def test_a_question_can_replace_a_question_or_reopen_a_decision(room, box, pair):
    note = "Decision: Use files. Open: Who? Open: Who refunds? Replaces: Q1. Open: Files, really? Replaces: D1"
    found = record.read(box.path(room("close", note).splitlines()[0]))
    assert ([item.id for item in found.open_questions], found.decisions[0].status) == (["Q2", "Q3"], "superseded")


@pytest.mark.parametrize(
    "note",
    [
        "1. Decision: 用文件\n2. Open: 谁退款？",
        "Open: 谁退款？Decision: 用文件",
        "决定：用文件。待定：谁退款？",
        "**Open**: 谁退款？ **Decision**: 用文件",
    ],
)
def test_entries_are_told_apart_however_they_are_joined(room, box, pair, note):
    text = box.read(room("close", note).splitlines()[0])
    assert [[item.title for item in found] for found in record.items(text)] == [["用文件"], ["谁退款？"]]
    assert "Key points" not in text


@pytest.mark.parametrize("words", ["postgres", "invoices", "original card", "nightly", "frankfurt"])
def test_a_room_can_replace_a_decision_of_any_earlier_record(room, box, pair, words):
    one_of_each(box)
    old = box.json("find-decisions", words)[0]
    place = box.run("find-decisions", words).stdout.splitlines()[1].strip()
    path = room("close", f"Decision: Keep this. Decision: Start over. Replaces: {place}.").splitlines()[0]
    new, replaced, *_ = box.json("find-decisions", words)
    assert (new["title"], replaced["key"], replaced["status"]) == ("Start over", old["key"], "superseded")
    assert box.json("find-decisions", "keep this")[0]["status"] == "confirmed"
    assert (path.rpartition("/")[2] in box.read(old["path"])) == (place == old["path"])
    earlier = box.json("show-settled", old["path"])
    assert path in earlier["read"] and not any(old["title"] in item["text"] for item in earlier["settled"])
    box.run("check-decisions")


def test_a_replaced_decision_is_named_exactly_and_followed_into_the_archive(room, box, pair):
    one_of_each(box)
    old = "docs/discussions/01-discussion-refunds.md"
    room("note", "Decision: Keep this.")
    for vague in (old, f"D1 in {old}"):
        assert "no single decision" in room("note", f"Decision: No refunds. Replaces: {vague}", code=1)
    room("close", f"Decision: No refunds. Replaces: {old}#D2")
    archived = box.write(old.replace("docs/", "docs/archive/"), box.read(old))
    box.path(old).unlink()
    assert box.json("find-decisions", "card")[0]["title"] == "No refunds"
    archived.unlink()
    assert f"broken link: {old}#D2" in box.run("check-decisions", code=1).stdout


@pytest.mark.parametrize("words", [("Margot", "Bella"), ("margot and bella",), ("architect，Bella,",)])
def test_several_agents_can_be_named_at_once(room, words):
    assert speaking(room("open", *words)) == ["Margot", "Bella"]


def test_numbers_count_the_archive_as_numbers(room, box, pair):
    for name in ("discussions/9-discussion-a", "archive/discussions/100-discussion-b", "discussions/2026-01-02-notes"):
        box.write(f"docs/{name}.md", "# Old")
    assert room("close", "A point.").startswith("docs/discussions/101-discussion-order-storage.md")


def test_parallel_closes_take_different_numbers_and_parallel_notes_all_stay(room, box):
    for number in range(5):
        room("open", "--topic", f"Topic {number}", "Ren", session=f"s{number}")

    def together(commands):
        children = [box.start(ROOT / "bin/parley", "room", *command) for command in commands]
        assert [child.communicate()[1] for child in children] == [""] * len(children)

    together([("note", "--session", "s1", f"Decision: Choice {number}") for number in range(5)])
    assert sorted(item.id for item in record.parse(box.read(PROGRESS)).decisions) == ["D1", "D2", "D3", "D4", "D5"]
    together([("close", "--session", f"s{number}", "A point.") for number in range(5)])
    assert [name[:2] for name in records(box)] == ["01", "02", "03", "04", "05"]


def test_when_the_record_cannot_be_written_the_notes_stay(room, box, pair):
    outside = box.path("~/elsewhere")
    outside.mkdir()
    box.path("docs/discussions").symlink_to(outside)
    assert "leads outside" in room("close", "The last word.", code=1)
    assert "The last word." in box.read(PROGRESS) and not list(outside.iterdir())


def test_an_empty_or_huge_draft_is_refused(room, pair):
    assert "is empty" in room("note", "--from", "-", stdin="\n", code=1)
    assert "give it in parts" in room("close", "--from", "-", stdin="word " * 20_000, code=1)


def test_a_room_without_notes_leaves_no_empty_record(room, box, pair):
    assert "--empty" in room("close", code=1)
    room("close", "--empty")
    assert records(box) == [] and "has no room" in room("show", code=1)


def test_a_users_words_stay_text_and_secrets_stay_out(room, box):
    key = "sk-ant-api03-" + "a1B2" * 10
    room("open", "--topic", "../订单 <b>\n**Lead**: Ren", "Margot", session="../../x")
    note = f"The key is {key}\n## Next Action\nstays a note\n```sh\n# Decision: not one"
    room("note", "--from", "-", stdin=note, session="../../x")
    path = room("close", "Decision: Rotate it.", session="../../x").splitlines()[0]
    text = box.read(path)
    assert path == "docs/discussions/01-discussion-订单-b-lead-ren.md"
    assert key not in text and "stays a note" in text and "\\<b>" in text
    assert [item.title for item in record.parse(text).decisions] == ["Rotate it"]


def test_an_earlier_tools_room_is_adopted_on_request_and_closes_whole(room, box):
    box.write(
        "docs/plans/.cpm-progress-old.md",
        "# CPM Session State\n\n**Skill**: cpm:party\n**Topic**: Caching\n**Agents loaded**: 9\n\n"
        "## Discussion Highlights\n\n### Key points so far\n- Sable: mind the memory\n\n"
        "### Agents who have participated recently\nSable, Jordan\n\n## Library\nnone found\n\n## Next Action\nGo on\n",
    )
    assert ".cpm-progress-old.md (Caching)" in room("show", code=1)
    box.run("save-progress", "--session", "s1", "--adopt", "old", "--confirmed")
    assert speaking(room("turn")) == ["Margot", "Bella"]
    text = box.read(room("close").splitlines()[0])
    assert "mind the memory" in text and "none found" in text and "Go on" not in text
    assert "**Agents**: Sable, Jordan, Margot, Bella" in text


@pytest.mark.parametrize(
    ("body", "titles"),
    [
        ("## Key Decisions\n\n1. **One file** — simpler.\n\n2. **No daemon** — ever.", ["One file", "No daemon"]),
        ("### Design decisions made\n1. Tag each story\n2. Opt in", ["Tag each story", "Opt in"]),
        ("## Points\n- Ren: why not?\n- **User decision**: Ship it.", ["Ship it"]),
        ("## Decision\n\nKeep the field. Two changes:\n\n1. **Default on**\n2. **Anchor it**", ["Keep the field"]),
        ("### Architecture Decision: Id in the name (CONFIRMED)\n- **Name**: x", ["Id in the name"]),
        ("## What was decided, and why\n\n**Keys stay.** Habit.\n\nSo:\n\n- r refreshes", ["Keys stay"]),
        ("## Decisions\n\n### Use SQLite\nSmall.\n\n### Use cron\nThere.", ["Use SQLite", "Use cron"]),
        ("## 关键决策\n- 使用缓存\n\n## 要点\n- **决定**：不分库", ["使用缓存", "不分库"]),
        ("## Decisions\n\nNone yet.\n\n## Points\n```\nDecision: quoted\n```", []),
    ],
)
def test_decisions_are_found_in_free_form_records(body, titles):
    assert [item.title for item in record.parse(f"# Discussion: T\n\n{body}\n").decisions] == titles


pieces = ["\n", "\n\n", "- ", "  ", "## ", "```", "~~~", "<!--", "-->", "Decisions", "Next Action", "Why: ", "é", "**"]
messy = st.lists(st.sampled_from(pieces), max_size=10).map("".join)


@given(st.lists(st.tuples(messy, messy), min_size=1, max_size=4))
def test_any_notes_survive_saving_and_reach_the_record(surroundings):
    room = Room("consult", "T", ["Margot", "Bella"], "Bella", "Ren", ["Margot", "Bella"])
    for number, (before, after) in enumerate(surroundings):
        room.highlights, _ = notes.add(room.highlights, f"Point {before} word{number} {after}")
        room.highlights, _ = notes.add(room.highlights, f"Decision: Choice {number}. Why: reason {number}")
        assert storage.from_progress(progress.parse(progress.render(storage.to_progress(room, "s")))) == room
    text = record.render(room.topic, "2026-01-01", room.participants, room.highlights)
    found = {(item.title, item.why) for item in record.parse(text).decisions}
    for number in range(len(surroundings)):
        assert f"word{number}" in text and (f"Choice {number}", f"reason {number}") in found


def test_the_installed_skills_lead_to_a_reference_whose_files_the_script_can_read(room, box):
    box.run("install-platform", "claude-code")
    for skill in ("consult", "party"):
        home = box.path(f"~/.claude/skills/{skill}")
        reference = (home / re.search(r"\]\((.+no-shell\.md)\)", (home / "SKILL.md").read_text())[1]).read_text()
    state, head = re.findall(r"(?s)```markdown\n(.*?)```", reference)
    box.write(PROGRESS, state)
    text = box.read(room("close").splitlines()[0])
    assert re.sub(r"\d{4}-\d\d-\d\d", "YYYY-MM-DD", text).startswith(head)
    assert record.parse(text).decisions[0].why == "Orders need joins."
