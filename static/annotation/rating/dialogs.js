// Modal dialogs. Safari before 15.4 has no <dialog>, so there the style sheet lays it over the page.

export function showDialog(dialog) {
  if (dialog.showModal) return dialog.showModal();
  dialog.classList.add("plain");
  dialog.setAttribute("open", "");
  dialog.querySelector("input, button").focus();
}

export function closeDialog(dialog) {
  if (dialog.close) return dialog.close();
  dialog.removeAttribute("open");
  dialog.dispatchEvent(new Event("close"));
}
