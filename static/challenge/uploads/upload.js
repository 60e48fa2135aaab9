// Sends the package of a form in pieces, and then submits the form with the upload's id in the file's place.
import { crc32, readBytes, zipFolder } from "./zip.js";

const MB = 2 ** 20;
const SMALLEST_PIECE = MB / 4;
const LARGEST_PIECE = 16 * MB;
const BRISK_MS = 4000;
const SILENCE_MS = 60000;
const LONGEST_WAIT_MS = 15000;

// The server said no, or the file cannot be read: trying again would not help.
class Refusal extends Error {}

// No answer, or one that a server gives while it is busy or restarting.
function isPassing(status) {
  return status === 0 || status === 408 || status === 429 || status >= 500;
}

function formatBytes(bytes) {
  return bytes < 1024 * MB ? `${(bytes / MB).toFixed(1)} MB` : `${(bytes / 1024 / MB).toFixed(2)} GB`;
}

// An archive's end lists the checksum of every file in it, so a package that was rebuilt does not pass for the old one.
async function fingerprint(file) {
  return [file.lastModified, await crc32(file.slice(0, MB)), await crc32(file.slice(-16 * MB))].join("-");
}

class Uploader {
  constructor(box) {
    this.box = box;
    this.form = box.closest("form");
    this.words = box.dataset;
    this.pickers = [...box.querySelectorAll("input[type=file]")];
    this.part = (name) => box.querySelector(`[data-part=${name}]`);
    this.files = [];
    this.busy = false;

    for (const picker of this.pickers) picker.addEventListener("change", () => this.choose(picker.files));
    box.addEventListener("dragover", (event) => event.preventDefault());
    box.addEventListener("drop", (event) => this.drop(event));
    this.form.addEventListener("submit", (event) => this.submit(event));
    addEventListener("beforeunload", (event) => this.busy && event.preventDefault());
    // The Back button may bring the page back as it was left, in the middle of submitting.
    addEventListener("pageshow", (event) => event.persisted && location.reload());
  }

  drop(event) {
    event.preventDefault();
    if (this.busy) return;
    if (event.dataTransfer.items[0]?.webkitGetAsEntry()?.isDirectory) this.fail(this.words.droppedFolder);
    else this.choose([...event.dataTransfer.files].slice(0, 1));
  }

  choose(files) {
    if (!files.length) return;
    this.files = [...files];
    this.total = this.files.reduce((sum, file) => sum + file.size, 0);
    const name = this.files[0].webkitRelativePath.split("/")[0] || this.files[0].name;
    this.part("chosen").textContent = `${name} · ${formatBytes(this.total)}`;
    this.part("error").hidden = true;
  }

  async submit(event) {
    if (!this.files.length && !this.form.elements.upload.value) return;
    event.preventDefault();
    this.setBusy(true);
    try {
      if (this.files.length) this.form.elements.upload.value = await this.send(await this.pack());
      await this.handIn();
    } catch (error) {
      this.setBusy(false);
      this.fail(error instanceof Refusal ? error.message : this.words.unreadable);
    }
  }

  async pack() {
    if (!this.files[0].webkitRelativePath) return this.files[0];
    let read = 0;
    return zipFolder(this.files, (bytes) => this.show(this.words.packing, (read += bytes), this.total));
  }

  async send(file) {
    const beginning = new URLSearchParams({ name: file.name, size: file.size, fingerprint: await fingerprint(file) });
    let upload = this.uploadIn(await this.persist(() => this.request("POST", this.words.upload, beginning)));
    let pieceSize = MB;
    let largest = LARGEST_PIECE;
    while (upload.received < file.size) {
      const { url, received } = upload;
      const onProgress = (sent) => this.show(this.words.sending, received + sent, file.size);
      onProgress(0);
      const answer = await this.persist(async () => {
        const started = Date.now();
        const piece = file.slice(received, received + pieceSize);
        const xhr = await this.request("PATCH", url, piece, { "Upload-Offset": received }, onProgress);
        // A file that has changed on disk fails like a dropped connection. Reading it tells the two apart.
        if (!xhr.status) await readBytes(piece);
        // So may a piece that is too large for a proxy, and sending the same again would never end.
        const brisk = Date.now() - started < BRISK_MS && !isPassing(xhr.status);
        pieceSize = brisk ? Math.min(2 * pieceSize, largest) : Math.max(Math.floor(pieceSize / 2), SMALLEST_PIECE);
        return { status: xhr.status, response: xhr.response, sent: piece.size };
      });
      if (answer.status === 413 && answer.sent > SMALLEST_PIECE) {
        pieceSize = largest = Math.max(Math.floor(answer.sent / 2), SMALLEST_PIECE);
      } else {
        upload = this.uploadIn(answer);
      }
    }
    this.show(this.words.sending, file.size, file.size);
    return upload.id;
  }

  uploadIn({ response }) {
    if (!response?.id) throw new Refusal(response?.error ?? this.words.refused);
    return response;
  }

  // The server answers a repeat as it did the first time, so this step too is tried until an answer comes.
  async handIn() {
    const fields = new FormData(this.form);
    const answer = await this.persist(async () => {
      const xhr = await this.request("POST", this.form.action, fields);
      if (!xhr.status) for (const value of fields.values()) if (value instanceof File) await readBytes(value);
      return xhr;
    });
    this.busy = false;
    // Without a redirect the form was refused. Sent in the ordinary way, it comes back with the reason.
    if (answer.responseURL === this.form.action.split("#")[0]) HTMLFormElement.prototype.submit.call(this.form);
    else location.assign(answer.responseURL);
  }

  async persist(attempt) {
    for (let wait = 500; ; wait = Math.min(2 * wait, LONGEST_WAIT_MS)) {
      const answer = await attempt();
      if (!isPassing(answer.status)) return answer;
      this.part("stage").textContent = this.words.waiting;
      await new Promise((resolve) => setTimeout(resolve, wait));
    }
  }

  // XMLHttpRequest, because fetch tells nothing of an upload's progress.
  request(method, url, body, headers = {}, onProgress = () => {}) {
    const xhr = new XMLHttpRequest();
    xhr.open(method, url);
    xhr.responseType = "json";
    xhr.setRequestHeader("X-CSRFToken", this.form.elements.csrfmiddlewaretoken.value);
    for (const [name, value] of Object.entries(headers)) xhr.setRequestHeader(name, value);
    let watchdog = setTimeout(() => xhr.abort(), SILENCE_MS);
    xhr.upload.onprogress = (event) => {
      clearTimeout(watchdog);
      watchdog = setTimeout(() => xhr.abort(), SILENCE_MS);
      onProgress(event.loaded);
    };
    return new Promise((resolve) => {
      xhr.onloadend = () => {
        clearTimeout(watchdog);
        resolve(xhr);
      };
      xhr.send(body);
    });
  }

  show(stage, done, total) {
    if (this.part("stage").textContent !== stage) this.part("stage").textContent = stage;
    this.part("amount").textContent = `${formatBytes(done)} / ${formatBytes(total)}`;
    this.part("bar").value = done / (total || 1);
  }

  // Disabled pickers are left out of the form, so the file is not sent a second time.
  setBusy(busy) {
    this.busy = busy;
    this.part("progress").hidden = !busy;
    this.part("error").hidden = true;
    for (const control of [...this.pickers, ...this.form.querySelectorAll("button")]) control.disabled = busy;
  }

  fail(message) {
    this.part("error").textContent = message;
    this.part("error").hidden = false;
  }
}

for (const box of document.querySelectorAll("[data-upload]")) new Uploader(box);
