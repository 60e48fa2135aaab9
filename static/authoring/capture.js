// Runs on the audio thread, and passes on the microphone's samples as they are.
const BLOCK = 2048;

registerProcessor("capture", class extends AudioWorkletProcessor {
  channels = [new Float32Array(BLOCK), new Float32Array(BLOCK)];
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
    this.port.postMessage(this.channels.map((channel) => channel.slice(0, this.filled)));
    this.filled = 0;
  }

  process([[left = [], right = left]]) {
    for (let at = 0; at < left.length; at++) {
      this.channels[0][this.filled] = left[at];
      this.channels[1][this.filled] = right[at];
      if (++this.filled === BLOCK) this.send();
    }
    return true;
  }
});
