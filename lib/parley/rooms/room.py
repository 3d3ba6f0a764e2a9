"""A room and its rules. Agents go by their display names. Each change returns a sentence on what happened."""

from __future__ import annotations

from dataclasses import dataclass, field

from parley import Refusal
from parley.formats.roster import USER

FEWEST_VOICES, MOST_VOICES = 2, 3
TURNS_REMEMBERED = 9


@dataclass
class Room:
    skill: str  # consult or party
    topic: str = ""
    present: list[str] = field(default_factory=list)  # In the order of arrival.
    lead: str = USER
    proposed: str = ""  # Whom the leading agent offered the lead to.
    participants: list[str] = field(default_factory=list)  # Everyone who took part, the dismissed too.
    turns: list[list[str]] = field(default_factory=list)  # A party's latest voices, oldest first.
    highlights: str = ""
    closing: bool = False  # A close began, so its record may exist already.
    discussion: str = ""  # The folder whose questions the room takes up, from the top of the project.

    def invite(self, name: str) -> str:
        if name in self.present:
            return f"{name} is already in the room."
        self.present.append(name)
        if self.skill == "consult":
            self._took_part([name])
        return f"{name} joins."

    def dismiss(self, name: str) -> str:
        if name not in self.present:
            return f"{name} is not in the room."
        self.present.remove(name)
        if name in (self.lead, self.proposed):
            self.proposed = ""
        if name != self.lead:
            return f"{name} leaves."
        self.lead = USER
        return f"{name} leaves, and the lead returns to the user."

    def give_lead(self, name: str) -> str:
        if self.skill == "party" and name != USER:
            raise Refusal("the user leads a party", "`parley room open --skill consult AGENT` makes it a consultation")
        self.lead, self.proposed = name, ""
        if name == USER:
            return "The user leads."
        joined = "" if name in self.present else self.invite(name) + " "
        return f"{joined}{name} leads."

    def propose(self, name: str) -> str:
        if self.lead == USER:
            raise Refusal("only a leading agent can propose a handover", "if the user asked, run `parley room lead`")
        if name == self.lead:
            raise Refusal(f"{name} already leads", "propose someone else")
        self.proposed = name
        return f"{self.lead} offers the lead to {name}. Nothing changes until the user agrees."

    def answer_proposal(self, agreed: bool) -> str:
        if not self.proposed:
            raise Refusal("no handover is waiting", "`parley room lead AGENT` gives the lead directly")
        return self.give_lead(self.proposed if agreed else self.lead)

    def speaking_order(self, roster: list[str]) -> list[str]:
        """The agent who came first, then the others as the roster lists them, then guests."""
        others = sorted(self.present[1:], key=lambda name: roster.index(name) if name in roster else len(roster))
        return self.present[:1] + others

    def consult_voices(self, roster: list[str], addressed: list[str]) -> list[str]:
        """Everyone while the user leads. Under an agent's lead, the others speak only when addressed."""
        if absent := [name for name in addressed if name not in self.present]:
            raise Refusal(f"{absent[0]} is not in the room", "ask the user whether to invite them")
        order = self.speaking_order(roster)
        if self.lead == USER:
            return order
        return [name for name in order if name in addressed and name != self.lead] + [self.lead]

    def party_turn(self, addressed: list[str], relevant: list[str]) -> list[str]:
        """Pick a turn's voices: all who were addressed, then the relevant, with a seat for a new voice.

        The first of the relevant is the expert on the topic, and never rests.
        """
        for name in addressed:
            self.invite(name)
        voices = list(dict.fromkeys(addressed))
        previous = self.turns[-1] if self.turns else []
        before = self.turns[-2] if len(self.turns) > 1 else []
        expert = next((name for name in relevant if name in self.present), "")
        for name in relevant:
            rests = name in previous and name in before and name != expert
            if name in self.present and name not in voices and not rests and len(voices) < MOST_VOICES:
                voices.append(name)
        waiting = sorted((name for name in self.present if name not in voices), key=self._last_heard)
        only_repeats = bool(voices) and set(voices) <= set(previous)
        new_voice_waits = bool(waiting) and waiting[0] not in previous
        if only_repeats and new_voice_waits:
            if len(voices) == MOST_VOICES and voices[-1] not in (*addressed, expert):
                voices.pop()
            if len(voices) < MOST_VOICES:
                voices.append(waiting.pop(0))
        voices += waiting[: max(0, FEWEST_VOICES - len(voices))]
        if voices:
            self.turns = [*self.turns, voices][-TURNS_REMEMBERED:]
            self._took_part(voices)
        return voices

    def recent_voices(self) -> list[str]:
        return list(dict.fromkeys(name for turn in self.turns[-2:] for name in turn))

    def _last_heard(self, name: str) -> tuple[int, bool]:
        return max((at for at, turn in enumerate(self.turns) if name in turn), default=-1), name in self.participants

    def _took_part(self, names: list[str]) -> None:
        self.participants = list(dict.fromkeys([*self.participants, *names]))
