// A key presses the visible control that names it in aria-keyshortcuts, while the focus is in the page's main part.
document.getElementById("main").addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, textarea, select, audio")) return;
  if ([" ", "Enter"].includes(event.key) && event.target.matches("button, a, summary")) return;
  // A letter goes by its place on the keyboard if a Chinese input method holds the key.
  const key = event.key === "Process" ? event.code.replace("Key", "") : event.key.replace(" ", "Space");
  const control = [...document.querySelectorAll("[aria-keyshortcuts]")].find(
    (each) => each.offsetParent && each.getAttribute("aria-keyshortcuts").toLowerCase() === key.toLowerCase());
  if (!control) return;
  event.preventDefault();
  if (event.repeat) return;
  if (control.matches("input")) control.focus();
  else control.click();
});
