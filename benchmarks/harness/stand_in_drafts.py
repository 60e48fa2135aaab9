"""What the stand-in judge answers when it is asked to draft a script: simulated words that mean nothing."""

import random
import re
from collections.abc import Callable

Writer = Callable[[str, str], str]  # from the prompt and a key of the reply to the words
KEY_LINE = re.compile(r'^- "(\w+)": ', re.MULTILINE)
ENGLISH = (
    "amber boat cloud drum field garden harbour island jacket kettle lantern meadow north orchard pebble quiet river "
    "saddle timber valley window yellow autumn bridge candle evening feather granite honey market"
)
CHINESE = "山水风云花草树木日月星光河海桥路门窗书画茶米春夏秋冬东南西北"


def words_for(prompt: str, key: str) -> str:
    """Six words in the prompt's language, which pass every check of a line."""
    dice = random.Random(f"{key}\n{prompt}")
    is_chinese = "请用中文" in prompt
    words = "".join(dice.sample(CHINESE, 6)) if is_chinese else " ".join(dice.sample(ENGLISH.split(), 6))
    return words + "?" * key.endswith("question")


def draft_for(prompt: str, write: Writer) -> dict[str, str]:
    """Empty unless the prompt asks for a script."""
    return {key: write(prompt, key) for key in KEY_LINE.findall(prompt)}
