"""The judge input "dialogue": the turns up to the scored one, and the audio of its reply."""

from collections.abc import Mapping, Sequence
from typing import Any

from challenge.protocol import Protocol, Settings, Text
from challenge.readers.intake import ItemData, ResponseData
from judging.inputs.prompt_forms import FormatString
from judging.llm.exhibits import Analysis, Exhibit, Recording, Section

USER = Text({"en": "Turn {number}, the user", "zh": "第 {number} 轮，用户"})
USER_WITH_EMOTION = Text(
    {"en": "Turn {number}, the user (emotion label: {emotion})", "zh": "第 {number} 轮，用户（情绪标签：{emotion}）"}
)
EARLIER_REPLY = Text({"en": "Turn {number}, the system", "zh": "第 {number} 轮，系统"})
SCORED_REPLY = Text({"en": "The system's reply to be scored", "zh": "待评分的系统回复"})
USER_AUDIO = Text({"en": "The user's last turn, as spoken", "zh": "用户最后一轮的语音"})
REPLY_AUDIO = Text({"en": "The reply to be scored, as spoken", "zh": "待评分回复的语音"})


class DialogueInput:
    prompt_form = FormatString(
        with_reply=("conversation_history", "final_model_response", "conversation_context"), others=("user_question",)
    )

    class Options(Settings):
        user_audio: bool = False  # also attach the user's last turn
        whole_dialogue: bool = False  # the verdict is on all replies, so none is singled out

    def __call__(
        self, protocol: Protocol, item: ItemData, response: ResponseData, analysis: Analysis
    ) -> Exhibit | None:
        if response.content.get("ended"):  # the dialogue was over before this turn
            return None
        judging = protocol.task(item.task).judge
        options = self.Options.of(judging.options if judging else {})
        replies = response.content.get("replies", [])
        if turns := response.content.get("turns"):  # an interactive dialogue differs for each system
            scored = max(len(replies) - 1, 0)
        else:
            turns = item.content.get("turns", [])
            scored = item.content.get("scored_turn", max(len(turns) - 1, 0))
        sections = []
        for index in range(scored + 1):
            turn: Mapping[str, Any] = turns[index] if index < len(turns) else {}
            places = {"number": index + 1, "emotion": turn.get("emotion")}
            if turn.get("text"):
                title = USER_WITH_EMOTION if turn.get("emotion") else USER
                sections.append(Section(title.pick(item.language).format(**places), turn["text"]))
            if index < len(replies) and replies[index]:
                title = SCORED_REPLY if index == scored and not options.whole_dialogue else EARLIER_REPLY
                sections.append(Section(title.pick(item.language).format(**places), replies[index]))

        audio = {**item.audio, **response.audio}
        sounds = [(USER_AUDIO, audio.get(f"turn{scored}"))] if options.user_audio else []
        sounds.append((REPLY_AUDIO, audio.get("reply")))
        recordings = [Recording(title.pick(item.language), sound["sha256"]) for title, sound in sounds if sound]
        judged = replies[: scored + 1] if options.whole_dialogue else replies[scored : scored + 1]
        fields = _prompt_fields(turns[: scored + 1], response.content.get("unstripped") or replies)
        return Exhibit(sections, recordings, reply="\n".join(filter(None, judged)), fields=fields)


def _prompt_fields(turns: Sequence[Mapping[str, Any]], replies: Sequence[str]) -> dict[str, str]:
    """Worded as in the scripts of HumDial 2026, which keep the space around a reply in the context only."""
    rounds = [
        (turn.get("emotion") or "", turn.get("text") or "", replies[index] or "" if index < len(replies) else "")
        for index, turn in enumerate(turns)
    ]
    _, question, answer = rounds[-1] if rounds else ("", "", "")
    history = [
        f"用户(emotion:{emotion}): {text}\nAI: {reply.strip()}" for emotion, text, reply in rounds if emotion and text
    ]
    return {
        "conversation_history": "\n".join(history),
        "user_question": question,
        "final_model_response": answer.strip(),
        "conversation_context": "\n".join(f"User({emotion}): {text}\nAI: {reply}" for emotion, text, reply in rounds),
    }


show_dialogue = DialogueInput()
