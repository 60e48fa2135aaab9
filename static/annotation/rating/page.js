// The rating page. It holds the clip on show and the next one, so moving on never waits for the server.
// In a side-by-side test a trial stands in for the clip, with a player and answers of its own kind.
import { Conversation } from "./conversation.js";
import { closeDialog, showDialog } from "./dialogs.js";
import { listenForKeys } from "./keyboard.js";
import { Outbox, post } from "./outbox.js";
import { Player, download, keepDownloads, trialControls } from "./player.js";
import { Scales } from "./scales.js";
import { storage } from "./storage.js";
import { Stopwatch, breakIsDue } from "./timekeeping.js";

const element = (id) => document.getElementById(id);
const root = element("rating");
const config = root.dataset;
const isTrial = config.method !== "rating";
const isMushra = config.method === "mushra";
// On a slider of MUSHRA, a practice score this near to the organizers' is as good as theirs.
const NEAR_ENOUGH = 10;
const draftKey = `draft.${config.owner}.${config.study}`;
const preferences = { autoplay: false, shortcuts: true, ...storage.get("preferences") };

let waiting = []; // clips in hand that have no answer yet; the first is the one to rate
let shown = null; // that first clip, or the previous one while it is being corrected
let previous = null; // {clip, scores, revision} of the last rating
let phase = "listening"; // then "answering", and "feedback" after a practice clip; or "correcting"
let opened = false; // until then, answers left from an earlier visit are still being sent
let opening = null;
let refused = false; // said until the rater's next answer, though others behind it are saved
let panelStatus = "loading";
let progress = { done: 0, total: 0 };
const answered = new Set();
const heard = new Set();

const stopwatch = new Stopwatch();
const conversation = new Conversation(element("conversation"), () => player.pause());
const { Listening, Answering } = isTrial ? trialControls : { Listening: Player, Answering: Scales };
const player = new Listening(element(isTrial ? "workspace" : "player"), () => conversation.stop(), onListened);
const scales = new Answering(element("answers"), () => setPhase(phase));
const outbox = new Outbox(config.owner, { saved: onSaved, refused: onRefused, trouble: setSaveStatus, answeredElsewhere });

function showOnly(container, name) {
  for (const child of container.children) child.hidden = child.dataset.when !== name;
}

function setSaveStatus(status) {
  if (refused && ["saving", "saved", "idle"].includes(status)) status = "refused";
  showOnly(element("save-status"), status);
  showOnly(element("trouble"), status);
  element("save-status").dataset.status = status;
  for (const count of root.querySelectorAll(".unsent-count")) count.textContent = outbox.size;
  if (!shown && ["offline", "signed-out"].includes(status)) showOnly(element("panels"), "offline");
}

function setPhase(next, hint = null) {
  phase = next;
  root.dataset.phase = phase;
  scales.locked = (phase === "listening" && !isMushra) || phase === "feedback";
  const ready = phase === "feedback" || (phase !== "listening" && !scales.firstUnanswered);
  element("submit").setAttribute("aria-disabled", !ready);
  showOnly(element("submit-label"), ["correcting", "feedback"].includes(phase) ? phase : "answering");
  showOnly(element("hint"), hint ?? (ready && phase === "answering" ? "complete" : phase));
  element("correct").hidden = phase === "correcting";
  element("correct").disabled = element("correct-final").hidden = !previous;
  element("cancel-correction").hidden = element("correction-badge").hidden = phase !== "correcting";
  element("report").disabled = phase === "correcting" || phase === "feedback";
  element("feedback").hidden = phase !== "feedback";
}

function drawProgress() {
  const total = Math.max(progress.total, progress.done + waiting.filter((clip) => !clip.practice).length);
  element("done-count").textContent = progress.done;
  element("total-count").textContent = total;
  Object.assign(element("progress"), { max: total || 1, value: progress.done });
}

function repliesOf(clip) {
  return [clip.reference, ...(clip.sides ?? [clip]).map((side) => side.sound)].filter(Boolean);
}

function soundsOf(clip) {
  return [...repliesOf(clip), ...clip.turns.map((turn) => turn.sound).reverse()].filter(Boolean).map((sound) => sound.url);
}

// The reply and the user's last turn, one file after another so that a slow line serves the nearest need first.
async function prefetch() {
  keepDownloads([...waiting, shown, previous?.clip].filter(Boolean).flatMap(soundsOf));
  const urls = waiting.flatMap((clip) => soundsOf(clip).slice(0, Math.max(repliesOf(clip).length, 1) + 1));
  for (const url of urls) await download(url).catch(() => {});
}

// The work on an unfinished clip outlasts a correction of the one before, and a reload.
function keepDraft() {
  if (!shown || answered.has(shown.id) || phase === "correcting") return;
  const work = { scores: scales.scores, listening: player.progress, seconds: stopwatch.seconds };
  storage.set(draftKey, { id: shown.id, heard: heard.has(shown.id), ...work });
}

function draftOf(clip) {
  const draft = storage.get(draftKey);
  return clip && draft?.id === clip.id ? draft : null;
}

// With `scores`, the clip is shown for correcting them.
function show(clip, scores) {
  const draft = scores ? null : draftOf(clip);
  if (draft?.heard) heard.add(clip.id);
  shown = clip;
  root.dataset.clip = clip?.id ?? "";
  element("workspace").hidden = !clip;
  element("panels").hidden = Boolean(clip);
  player.load(isTrial ? clip : (clip?.sound ?? null), { progress: draft?.listening });
  conversation.show(clip?.turns ?? []);
  stopwatch.restart(draft?.seconds);
  if (!clip) {
    showOnly(element("panels"), panelStatus === "rating" ? "loading" : panelStatus);
    setPhase("listening");
    return;
  }
  if (!isTrial) Object.assign(element("reply-text"), { textContent: clip.text, hidden: !clip.text });
  element("practice-badge").hidden = !clip.practice;
  scales.show(clip.dimensions, scores ?? draft?.scores);
  if (scores) setPhase("correcting");
  else setPhase(repliesOf(clip).length && !heard.has(clip.id) ? "listening" : "answering");
  element("clip-heading").focus({ preventScroll: true });
  scrollTo({ top: 0, behavior: "instant" });
}

function showNext() {
  show(waiting[0] ?? null);
  drawProgress();
  prefetch();
  if (shown && preferences.autoplay && !heard.has(shown.id) && !document.querySelector("dialog[open]")) playExchange();
}

function playExchange() {
  conversation.playLast(() => player.restart());
}

function onListened(wholly) {
  if (phase !== "listening" || !shown) return;
  if (!wholly) return setPhase(phase, "skipped");
  heard.add(shown.id);
  setPhase("answering");
  // On a phone the questions lie below the conversation.
  if (!isMushra && element("answers").offsetLeft === element("stimulus").offsetLeft) element("reply").scrollIntoView();
}

function receive(state) {
  if (state.redirect) return location.assign(state.redirect);
  // An answer to another study's clip, left over from an earlier visit, says nothing about this one.
  if (String(state.study) !== config.study) return;
  panelStatus = state.status;
  if (!outbox.size) progress = state.progress;
  const handed = state.clips.filter((clip) => !answered.has(clip.id));
  // The clip being rated stays even if it went back to the pool meanwhile: the server accepts it all the same.
  const closed = ["closed", "excluded"].includes(state.status);
  const kept = closed ? [] : waiting.slice(0, 1).filter((clip) => clip === shown || phase === "correcting");
  if (closed) previous = null;
  waiting = [...kept, ...handed.filter((clip) => clip.id !== kept[0]?.id)];
  if (!shown || closed) return showNext();
  drawProgress();
  prefetch();
}

function open() {
  opening ??= askForClips().finally(() => (opening = null));
}

async function askForClips() {
  for (let attempt = 0; ; attempt++) {
    await outbox.flush();
    const result = await post(config.owner, config.clipsUrl, {});
    if (result.state) {
      opened = true;
      if (!outbox.size && phase !== "correcting") previous = result.state.previous;
      if (attempt) setSaveStatus("idle");
      return receive(result.state);
    }
    setSaveStatus(result.trouble ?? "offline");
    await outbox.pause(attempt);
  }
}

function onSaved(state) {
  setSaveStatus(outbox.size ? "saving" : "saved");
  if (opened) receive(state);
}

function onRefused(refusal, url) {
  for (const id of [...answered].filter((each) => url.includes(each))) {
    answered.delete(id);
    if (isTrial) heard.delete(id); // the server wants to know how long each side was heard, and that is gone
  }
  element("refusal").textContent = refusal.message;
  refused = true;
  setSaveStatus("refused");
  if (opened) open();
}

function send(url, body) {
  refused = false;
  if (element("save-status").dataset.status !== "offline") setSaveStatus("saving");
  outbox.add(url, body);
}

function setAside(clip) {
  answered.add(clip.id);
  waiting = waiting.filter((other) => other.id !== clip.id);
  if (draftOf(clip)) storage.remove(draftKey);
}

// Another tab of this rater's holds the same clips, and has just dealt with one of them.
function answeredElsewhere(url) {
  const clip = waiting.find((each) => url.includes(each.id));
  if (clip) setAside(clip);
  if (clip && clip === shown) {
    closeDialog(element("report-dialog"));
    showNext();
  }
  if (opened) open();
}

function submit() {
  if (!shown) return;
  if (phase === "listening") return setPhase(phase, "locked");
  if (phase !== "feedback" && scales.firstUnanswered) {
    scales.firstUnanswered.focus();
    return setPhase(phase, "incomplete");
  }
  if (phase === "feedback") return showNext();

  const clip = shown;
  const { scores } = scales;
  const revision = phase === "correcting" ? previous.revision + 1 : 1;
  const times = { listened_seconds: player.listenedSeconds, heard_seconds: player.heardSeconds };
  send(clip.rating_url, { scores, revision, ...times, spent_seconds: stopwatch.seconds });
  setAside(clip);
  previous = clip.practice ? null : { clip, scores, revision };
  if (clip.practice) return showFeedback(clip.practice, scores);
  if (revision === 1) progress.done += 1;
  if (breakIsDue(config.owner, Number(config.breakMinutes))) {
    element("break-dialog").addEventListener("close", () => stopwatch.restart(draftOf(shown)?.seconds), { once: true });
    showDialog(element("break-dialog"));
  }
  showNext();
}

function showFeedback({ expected, note }, scores) {
  const near = (wanted, given) => wanted.every((score, clip) => score === null || Math.abs(score - given[clip]) <= NEAR_ENOUGH);
  const matches = Object.entries(expected).every(([key, value]) => (isMushra ? near(value, scores[key]) : scores[key] === value));
  showOnly(element("feedback-verdict"), matches ? "same" : "different");
  element("feedback-note").textContent = note;
  scales.revealReference(expected);
  setPhase("feedback");
  element("feedback").focus();
}

function toggleCorrection() {
  keepDraft();
  if (phase === "correcting") showNext();
  else if (previous) show(previous.clip, previous.scores);
}

function openDialog(id) {
  player.pause();
  conversation.stop();
  showDialog(element(id));
}

function openReport() {
  if (!shown || element("report").disabled) return;
  element("report-form").reset();
  openDialog("report-dialog");
}

element("report-form").addEventListener("submit", (event) => {
  event.preventDefault();
  if (!element("report-dialog").hasAttribute("open")) return;
  closeDialog(element("report-dialog"));
  const { problem, note } = event.target.elements;
  send(shown.problem_url, { problem: problem.value, note: note.value, spent_seconds: stopwatch.seconds });
  setAside(shown);
  showNext();
});

// The second half of a double click must not act on what the first half brought up.
element("submit").addEventListener("click", (event) => event.detail > 1 && event.preventDefault());
element("answers").addEventListener("submit", (event) => {
  event.preventDefault();
  submit();
});
for (const id of ["correct", "correct-final", "cancel-correction"]) element(id).addEventListener("click", toggleCorrection);
for (const part of root.querySelectorAll("#stimulus, .clip-play")) {
  // After a click with the mouse, Space should still play the reply and Enter should still save.
  part.addEventListener("click", (event) => event.detail && element("clip-heading").focus({ preventScroll: true }));
}
element("report").addEventListener("click", openReport);
element("help").addEventListener("click", () => openDialog("help-dialog"));
for (const button of root.querySelectorAll("[data-close]")) {
  button.addEventListener("click", () => closeDialog(button.closest("dialog")));
}
for (const dialog of root.querySelectorAll("dialog")) {
  // Focus would return to the button that opened it, where Space opens it again instead of playing.
  dialog.addEventListener("close", () => element("clip-heading").focus({ preventScroll: true }));
}

for (const box of root.querySelectorAll("[data-preference]")) {
  box.checked = preferences[box.dataset.preference];
  box.addEventListener("change", () => {
    preferences[box.dataset.preference] = box.checked;
    storage.set("preferences", preferences);
  });
}

listenForKeys(
  {
    " ": () => player.toggle(),
    r: () => player.restart(),
    u: () => conversation.playLast(),
    ...(isTrial ? { c: toggleCorrection, ...player.shortcuts } : { a: playExchange, b: toggleCorrection }),
    Enter: submit,
    ArrowUp: () => shown && scales.move(-1),
    ArrowDown: () => shown && scales.move(1),
    Escape: () => phase === "correcting" && showNext(),
    p: openReport,
    "?": () => openDialog("help-dialog"),
  },
  (digit) => {
    if (isMushra) player.press(Number(digit));
    else if (phase === "listening") setPhase(phase, "locked");
    else if (phase !== "feedback") scales.press(digit);
  },
  () => preferences.shortcuts,
);

// A phone may end a page that is out of sight without telling it.
document.addEventListener("visibilitychange", () => document.hidden && keepDraft());
addEventListener("pagehide", keepDraft);

// A study may be opened, or clips may return to the pool, while the page says that there is nothing to rate.
setInterval(() => opened && !shown && !outbox.size && !document.hidden && open(), 30000);

config.started = "";
open();
