// Behaviour that every page shares. Listeners sit on the document, so they also serve what htmx swaps in.
"use strict";

async function copyText(button) {
  const input = button.parentElement.querySelector("input");
  input.select();
  // The clipboard API exists only on HTTPS and localhost, and a lab's server is often neither.
  if (navigator.clipboard) await navigator.clipboard.writeText(input.value);
  else document.execCommand("copy");
  const label = button.querySelector("span");
  label.dataset.idle ??= label.textContent;
  label.textContent = button.dataset.copy;
  setTimeout(() => (label.textContent = label.dataset.idle), 2000);
}

document.addEventListener("click", (event) => {
  const toggle = event.target.closest(".sidebar-toggle");
  if (toggle) toggle.setAttribute("aria-expanded", toggle.getAttribute("aria-expanded") !== "true");
  const copy = event.target.closest("[data-copy]");
  if (copy) copyText(copy);
  const tick = event.target.closest("[data-tick]");
  for (const box of tick?.closest("fieldset").querySelectorAll("[type=checkbox]") ?? []) {
    box.checked = tick.dataset.tick === "all";
  }
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) {
    event.preventDefault();
    event.stopPropagation();
  }
}, true);

document.addEventListener("change", (event) => {
  const form = event.target.closest("form[data-autosubmit]");
  if (form?.requestSubmit) form.requestSubmit();
  else form?.submit(); // Safari before 16 has no requestSubmit.
});

// Errors cite lines, so an editor shows their numbers. A hidden copy of each line wraps as the text does.
for (const editor of document.querySelectorAll("textarea[data-line-numbers]")) {
  const [frame, copy] = ["numbered", "line-numbers"].map((className) =>
    Object.assign(document.createElement("div"), { className }));
  copy.setAttribute("aria-hidden", "true");
  editor.before(frame);
  frame.append(editor, copy);
  const follow = () => (copy.scrollTop = editor.scrollTop);
  const redraw = () => {
    const lines = document.createDocumentFragment();
    for (const textContent of editor.value.split("\n")) {
      lines.append(Object.assign(document.createElement("div"), { textContent }));
    }
    copy.replaceChildren(lines);
    // The scroll bar takes room from the text.
    copy.style.right = `${editor.offsetWidth - editor.clientWidth - 1}px`;
    follow();
  };
  let planned; // Inserted text can fire an event for each of its lines.
  editor.addEventListener("input", () => {
    cancelAnimationFrame(planned);
    planned = requestAnimationFrame(redraw);
  });
  editor.addEventListener("scroll", follow);
  new ResizeObserver(redraw).observe(editor);
}

// Two voices at once help nobody.
document.addEventListener("play", (event) => {
  if (event.target.paused) return; // the event comes late, and another voice has taken over since
  for (const audio of document.querySelectorAll("audio")) if (audio !== event.target) audio.pause();
}, true);

document.addEventListener("htmx:afterRequest", (event) => {
  const status = event.detail.xhr.status;
  document.getElementById("request-failed").hidden = status > 0 && status < 400;
});

function showLocalTimes() {
  const format = new Intl.DateTimeFormat(document.documentElement.lang, {
    year: "numeric", month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23",
    timeZoneName: "short",
  });
  for (const time of document.querySelectorAll("time[datetime]:not([title])")) {
    time.title = time.textContent;
    time.textContent = format.format(new Date(time.dateTime));
  }
}

showLocalTimes();
document.addEventListener("htmx:afterSwap", showLocalTimes);

// In a low window the menu's current entry may lie below the edge.
for (const entry of document.querySelectorAll(".sidebar [aria-current]")) {
  const overhang = entry.getBoundingClientRect().bottom - innerHeight;
  if (overhang > 0) entry.closest(".sidebar").scrollTop += overhang + 24;
}
