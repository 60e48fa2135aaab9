// The actor's page. Every change goes into `state` or a card, and `draw` shows the result.
import { Microphone } from "./microphone.js";
import { UnsentTakes, send } from "./unsent_takes.js";

const LEAD_MS = 350; // so that the sound of the key or tap is not in the take

const $ = (id) => document.getElementById(id);
const booth = $("booth");
const cards = JSON.parse($("cards").textContent);
const byLine = new Map(cards.map((card) => [card.line, card]));
const check = { turns: [] }; // The microphone check is a card that is not kept.
const unsent = new UnsentTakes();
const state = { card: check, microphone: null, phase: "idle", trouble: "", network: "" };
let timer;

function statusOf(card) {
  if (unsent.takes.has(card.line) || card.isSending) return "unsent";
  if (card.refusal && card.take?.state !== "accepted") return "refused";
  if (!card.take) return "new";
  const review = card.take.state ?? "pending";
  return review === "pending" && card.take.faults.length ? "faulty" : review;
}

const isDue = (card) => ["new", "refused", "again"].includes(statusOf(card));
const soundOf = (card) => unsent.takes.get(card.line)?.wav ?? card.wav ?? card.take?.url;
const listItem = (textContent) => Object.assign(document.createElement("li"), { textContent });

// The next line that needs a take, going round to the first. Once there is none, simply the next line.
function following(card) {
  const at = cards.indexOf(card);
  return [...cards.slice(at + 1), ...cards.slice(0, Math.max(at, 0))].find(isDue) ?? cards[at + 1];
}

function draw() {
  const { card, phase } = state;
  const status = statusOf(card);
  const idle = phase === "idle";
  const checking = card === check;
  const recorded = cards.filter((each) => !isDue(each)).length;
  const holds = {
    [state.trouble]: true,
    [state.network]: true,
    [phase]: true,
    volatile: !unsent.isDurable && state.network,
    closed: !state.microphone && !["insecure", "unsupported"].includes(state.trouble),
    open: state.microphone,
    unsent: unsent.takes.size,
    finished: recorded === cards.length && !unsent.takes.size,
    checking,
    performing: !checking,
    emotion: card.emotion,
    asked: card.take?.note && status !== "accepted",
    recording: !idle,
    fresh: idle && !soundOf(card),
    retake: idle && soundOf(card),
    sending: idle && status === "unsent" && !state.network,
    kept: idle && status === "unsent" && state.network,
    "heard-well": idle && status === "pending" && checking,
    saved: idle && status === "pending" && !checking,
    accepted: status === "accepted",
    faulty: idle && status === "faulty",
    refused: idle && status !== "unsent" && card.refusal,
  };
  for (const element of booth.querySelectorAll("[data-when]")) element.hidden = !holds[element.dataset.when];
  if (!cards.length) return;
  $("recorded-count").textContent = $("progress").value = recorded;
  $("unsent-count").textContent = unsent.takes.size;
  drawCard(card);
  if ($("all-lines").open) drawList();
  $("record").disabled = status === "accepted";
  $("listen").disabled = !idle || !soundOf(card);
  $("previous").disabled = !idle || cards.indexOf(card) < 1;
  $("next").disabled = !idle || !following(card) || (checking && !mayBegin());
  $("recheck").disabled = $("device").disabled = !idle;
}

// The check is a must only before the first take.
const mayBegin = () => check.take || cards.some((card) => statusOf(card) !== "new");

function drawCard(card) {
  const texts = {
    "line-number": cards.indexOf(card) + 1, "emotion-name": card.emotion, scene: card.scene, direction: card.direction,
    "line-text": card.text, note: card.take?.note, refusal: card.refusal,
  };
  for (const [id, text] of Object.entries(texts)) $(id).textContent = text ?? "";
  const before = card.turns.slice(0, card.turns.indexOf(card.line));
  $("before").replaceChildren(...before.map((line) =>
    line ? listItem(byLine.get(line).text) : $("other-turn").content.cloneNode(true)));
  $("faults").replaceChildren(...(card.take?.faults ?? []).map(listItem));
}

function drawList() {
  $("line-list").replaceChildren(...cards.map((card, index) => {
    const entry = $("line-entry").content.cloneNode(true);
    const button = entry.querySelector("button");
    button.textContent = `${index + 1}. ${card.text}`;
    button.onclick = () => state.phase === "idle" && show(card);
    if (card === state.card) button.setAttribute("aria-current", "true");
    for (const badge of entry.querySelectorAll("[data-status]")) badge.hidden = badge.dataset.status !== statusOf(card);
    return entry;
  }));
}

function update(changes) {
  Object.assign(state, changes);
  draw();
}

// The focus goes to the card, so that a screen reader says the line, and Space records whatever was clicked last.
function show(card) {
  $("playback").pause();
  if (card !== state.card) state.card.wav = null; // The server has it, or `unsent` does.
  update({ card });
  $("line").blur();
  $("line").focus();
}

function showLevel(peak) {
  $("level").value = Math.max(20 * Math.log10(peak), $("level").value - 2, -60);
}

function closeMicrophone(trouble) {
  clearTimeout(timer);
  state.microphone?.close();
  update({ microphone: null, phase: "idle", trouble });
}

async function openMicrophone(deviceId) {
  closeMicrophone("");
  try {
    const microphone = await Microphone.open(deviceId, { level: showLevel, lost: () => closeMicrophone("lost") });
    state.microphone?.close(); // after a double click
    const devices = (await navigator.mediaDevices.enumerateDevices()).filter(({ kind }) => kind === "audioinput");
    $("device").replaceChildren(...devices.map(({ label, deviceId }) =>
      new Option(label, deviceId, false, deviceId === microphone.deviceId)));
    update({ microphone });
    show(state.card);
  } catch (error) {
    update({ trouble: ["NotAllowedError", "SecurityError"].includes(error.name) ? "denied" : "no-microphone" });
  }
}

function begin() {
  $("playback").pause();
  update({ phase: "waiting" });
  timer = setTimeout(() => {
    state.microphone.start();
    update({ phase: "speaking" });
    timer = setTimeout(finish, (booth.dataset.longest - 1) * 1000);
  }, LEAD_MS);
}

async function finish() {
  clearTimeout(timer);
  if (state.phase === "waiting") return update({ phase: "idle" });
  const { card, microphone } = state;
  update({ phase: "stopping" });
  const take = { wav: await microphone.stop(), settings: JSON.stringify(microphone.settings) };
  card.wav = take.wav;
  if (card !== check) {
    await unsent.add({ ...take, line: card.line, wording: card.wording });
    return update({ phase: "idle" });
  }
  check.isSending = true;
  update({ phase: "idle" });
  const answer = await send(booth.dataset.checkUrl, take);
  check.isSending = false;
  takeAnswer(check, answer);
}

function takeAnswer(card, { take, refusal, tooLarge, trouble = "" }) {
  if (card && !trouble) {
    card.refusal = tooLarge ? $("refusal").dataset.tooLarge : refusal;
    card.take = take ?? card.take;
    if (refusal && take) card.wav = null; // The earlier take stays, so that is the one to listen to.
  }
  update({ network: trouble });
}

function listen() {
  const [audio, sound] = [$("playback"), soundOf(state.card)];
  if (!audio.paused) return audio.pause();
  URL.revokeObjectURL(audio.src);
  audio.src = typeof sound === "string" ? sound : URL.createObjectURL(new Blob([sound], { type: "audio/wav" }));
  audio.play().catch(() => {}); // It is rejected if the actor goes on before the sound has begun.
}

function listenToControls() {
  const actions = {
    open: () => openMicrophone(),
    record: () => (state.phase === "idle" ? begin() : state.phase !== "stopping" && finish()),
    listen: () => (listen(), $("line").focus({ preventScroll: true })),
    previous: () => show(cards[cards.indexOf(state.card) - 1]),
    next: () => show(following(state.card)),
    recheck: () => show(check),
  };
  for (const [id, action] of Object.entries(actions)) $(id).addEventListener("click", action);
  $("open").disabled = false; // Not before, or a tap while the scripts load would be lost.
  $("device").addEventListener("change", () => {
    check.take = check.wav = check.refusal = null;
    openMicrophone($("device").value);
  });
  $("all-lines").addEventListener("toggle", draw);
  addEventListener("beforeunload", (event) => {
    if (state.phase !== "idle" || (unsent.takes.size && !unsent.isDurable)) event.preventDefault();
  });
}

if (!isSecureContext) state.trouble = "insecure";
else if (!navigator.mediaDevices?.getUserMedia || !window.AudioWorkletNode || !AbortSignal.timeout) state.trouble = "unsupported";
if (cards.length) listenToControls();
unsent.open(booth.dataset.owner, booth.dataset.takeUrl, (take, answer) => takeAnswer(byLine.get(take.line), answer)).then(draw);
