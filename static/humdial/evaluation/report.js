// The switch works without this script, which opens the report in the reader's language and tells screen readers.
for (const choice of document.querySelectorAll("[name=language]")) {
  choice.onchange = () => (document.documentElement.lang = choice.value);
  if (navigator.language.slice(0, 2) === choice.value.slice(0, 2)) choice.click();
}
