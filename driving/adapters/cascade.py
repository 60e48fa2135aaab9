"""The kind "cascade": a transcriber, a chat model and a voice, one after the other."""

from collections.abc import Sequence
from typing import Any, TypeVar

from challenge.readers.drive_record import Event
from driving.adapters.endpoint import Endpoint
from driving.adapters.steps import USUAL_VOICE, ChatStep, SpeechStep, TranscriptionStep, token_usage
from driving.interfaces.settings import KindOptions, SystemSettings
from driving.interfaces.system import add_usage
from driving.interfaces.turns import Exchange, Reply, StatelessSystem, Turn

Step = TypeVar("Step", bound=Endpoint)


class Cascade(StatelessSystem):
    """The system's address and model are the chat step's, and serve for a step that has none of its own."""

    class Options(KindOptions):
        transcriber_url: str = ""
        transcriber_model: str = ""
        speech_url: str = ""
        speech_model: str = ""
        parameters: dict[str, Any] = {}  # added to each chat request, such as {"temperature": 0}

    options: Options

    def __init__(self, settings: SystemSettings) -> None:
        super().__init__(settings)
        options = self.options
        self.chat = ChatStep(settings.url, settings.model, settings.key, settings.timeout)
        self.ear = self._step(TranscriptionStep, "transcriber", options.transcriber_url, options.transcriber_model)
        self.mouth = self._step(SpeechStep, "speech", options.speech_url, options.speech_model)

    def _step(self, kind: type[Step], name: str, url: str, model: str) -> Step:
        settings = self.settings
        step = kind(url or settings.url.removesuffix(ChatStep.route), model or settings.model, "", settings.timeout)
        # The chat step's key goes to no other server.
        same_server = (step.url.scheme, step.url.netloc) == (self.chat.url.scheme, self.chat.url.netloc)
        step.key = settings.step_keys.get(name) or (settings.key if same_server else "")
        return step

    async def answer(self, turn: Turn, history: Sequence[Exchange]) -> Reply:
        heard = await self.ear.transcribe(turn.speech) if turn.speech else ""
        messages = [{"role": "system", "content": self.settings.instructions}] if self.settings.instructions else []
        for earlier, reply in history:
            messages += [_user_message(reply.heard, earlier), {"role": "assistant", "content": reply.text}]
        completion = await self.chat.reply([*messages, _user_message(heard, turn)], **self.options.parameters)
        spoken = await self.read_aloud(completion.text)
        usage = add_usage(
            token_usage(completion), spoken.usage, {"seconds": turn.speech.seconds} if turn.speech else {}
        )
        events = [Event(at=0, kind="cut_off")] if completion.cut_off else []
        return Reply(
            completion.text, spoken.speech, heard, usage, events, {"model": completion.model, **spoken.session}
        )

    async def read_aloud(self, text: str) -> Reply:
        voice = self.settings.voice or USUAL_VOICE
        speech = await self.mouth.speak(text, voice) if text.strip() else None
        return Reply(text, speech, usage={"characters": len(text)}, session={"voice": voice})

    async def close(self) -> None:
        for step in (self.ear, self.chat, self.mouth):
            await step.close()


def _user_message(heard: str, turn: Turn) -> dict[str, str]:
    return {"role": "user", "content": "\n\n".join(filter(None, [heard, turn.prompt]))}
