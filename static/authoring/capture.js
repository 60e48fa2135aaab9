// Runs on the audio thread, and passes on the microphone's samples as they are.
const BLOCK = 2048;

registerProcessor("capture", class extends AudioWorkletProcessor {
  block = new Float32Array(BLOCK);
  filled = 0;

  constructor() {
    super();
    // The answer comes after every sample so far, so that a take ends whole.
    this.port.onmessage = () => {
      this.send();
      this.port.postMessage("flushed");
    };
  }

  send() {
    this.port.postMessage(this.block.slice(0, this.filled));
    this.filled = 0;
  }

  process([[samples = []]]) {
    for (const sample of samples) {
      this.block[this.filled++] = sample;
      if (this.filled === BLOCK) this.send();
    }
    return true;
  }
});
