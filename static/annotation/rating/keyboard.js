// Single-key shortcuts that leave typing, dialogs and the keys of a focused control alone.

function belongsToControl(event) {
  const { target, key } = event;
  if (key === " ") return target.matches("button, summary, [type=checkbox], [type=radio]:not(:checked)");
  if (key === "Enter") return target.matches("button, summary, a");
  if (key.startsWith("Arrow")) return target.matches("input, .turns, .reply-text");
  return false;
}

export function listenForKeys(shortcuts, onDigit, singleKeysAllowed) {
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
    if (belongsToControl(event)) return;
    // The physical key counts for digits, because some layouts need Shift for them.
    const digit = /^\d$/.test(event.key) ? event.key : /^Digit(\d)$/.exec(event.code)?.[1];
    const action = digit ? () => onDigit(digit) : shortcuts[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    const isCharacter = event.key.length === 1 && event.key !== " ";
    if (!action || (isCharacter && !singleKeysAllowed())) return;
    event.preventDefault();
    if (!event.repeat) action();
  });
}
