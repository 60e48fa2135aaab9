// Records plain PCM with the browser's voice processing off. MediaRecorder would give only lossy formats.
const PATIENCE_MS = 15000;
const UNPROCESSED = { echoCancellation: false, noiseSuppression: false, autoGainControl: false, voiceIsolation: false };

const peakOf = (block) => block.reduce((peak, sample) => Math.max(peak, Math.abs(sample)), 0);
const loudnessOf = (blocks) => blocks.reduce((sum, block) => sum + peakOf(block), 0);

export class Microphone {
  #context;
  #track;
  #port;
  #blocks = null;

  // `listener.level` gets each block's peak. `listener.lost` is called if the device goes away, or a call takes it.
  static async open(deviceId, listener) {
    const audio = { ...UNPROCESSED, deviceId: deviceId ? { exact: deviceId } : undefined };
    const stream = await navigator.mediaDevices.getUserMedia({ audio });
    const microphone = new Microphone();
    try {
      await microphone.#connect(stream, listener);
    } catch (error) {
      microphone.close();
      throw error;
    }
    return microphone;
  }

  async #connect(stream, listener) {
    [this.#track] = stream.getAudioTracks();
    this.#track.onended = this.#track.onmute = listener.lost;
    // At the device's own rate nothing is resampled. Firefox states none, and then has only the default.
    this.#context = new AudioContext({ sampleRate: this.#track.getSettings().sampleRate });
    await this.#context.audioWorklet.addModule(new URL("capture.js", import.meta.url));
    const node = new AudioWorkletNode(this.#context, "capture");
    this.#port = node.port;
    this.#port.onmessage = ({ data }) => {
      if (data === "flushed") return;
      this.#blocks?.push(data);
      listener.level(Math.max(...data.map(peakOf)));
    };
    // The node's output is silent. Safari runs only what leads to the loudspeakers.
    this.source = this.#context.createMediaStreamSource(stream);
    this.source.connect(node).connect(this.#context.destination);
    // Samples are the only proof that it works. With no sound device, `resume` never settles.
    this.#context.resume();
    if (!(await this.#receive((data) => data !== "flushed"))) throw new Error("The microphone gives no samples.");
  }

  // Resolves to whether such a message came from the audio thread in time.
  #receive(isWanted) {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    return new Promise((resolve) => {
      this.#port.addEventListener("message", ({ data }) => isWanted(data) && resolve(true), { signal });
      signal.onabort = () => resolve(false);
    });
  }

  get deviceId() {
    return this.#track.getSettings().deviceId;
  }

  // What the browser really did, which may differ from what it was asked.
  get settings() {
    return { ...this.#track.getSettings(), device: this.#track.label, browser: navigator.userAgent };
  }

  start() {
    this.#context.resume(); // A phone suspends it while the screen is locked.
    this.#blocks = [];
  }

  async stop() {
    this.#port.postMessage("flush");
    await this.#receive((data) => data === "flushed");
    const blocks = this.#blocks ?? [];
    this.#blocks = null;
    // An audio interface has the microphone on one channel of two, and mixing them would hide its clipping.
    const [left, right] = [0, 1].map((channel) => blocks.map((block) => block[channel]));
    return encodeWav(loudnessOf(right) > loudnessOf(left) ? right : left, this.#context.sampleRate);
  }

  close() {
    this.#track.onended = this.#track.onmute = null;
    this.#track.stop();
    this.#context?.close();
  }
}

// Mono, 24 bits: all that any microphone's converter gives.
function encodeWav(blocks, rate) {
  const size = 3 * blocks.reduce((count, block) => count + block.length, 0);
  const wav = new DataView(new ArrayBuffer(44 + size + (size % 2)));
  let at = 0;
  const put = (value, bytes) => {
    for (let byte = 0; byte < bytes; byte++) wav.setUint8(at++, value >> (8 * byte));
  };
  const name = (text) => [...text].forEach((letter) => put(letter.charCodeAt(0), 1));
  name("RIFF");
  put(wav.byteLength - 8, 4);
  name("WAVEfmt ");
  for (const [value, bytes] of [[16, 4], [1, 2], [1, 2], [rate, 4], [3 * rate, 4], [3, 2], [24, 2]]) put(value, bytes);
  name("data");
  put(size, 4);
  const full = 2 ** 23;
  for (const block of blocks) {
    for (const sample of block) put(Math.max(-full, Math.min(full - 1, Math.round(sample * full))), 3);
  }
  return wav.buffer;
}
