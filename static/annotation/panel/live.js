// The dashboard refreshes itself, but not while nobody can see it or while someone is working in it.
"use strict";

document.addEventListener("htmx:beforeRequest", (event) => {
  const live = event.target;
  if (live.id !== "live") return;
  const isInUse = live.querySelector(":focus-visible") || !getSelection().isCollapsed;
  if (document.hidden || isInUse || !document.getElementById("keep-live").checked) event.preventDefault();
});
