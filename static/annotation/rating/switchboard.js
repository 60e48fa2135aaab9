// Plays one of several equally long recordings, and changes to another at the same position without a click.

const FADE_SECONDS = 0.01;
// A change is scheduled this far ahead, or the audio thread would have passed the start of its fade.
const LEAD_SECONDS = 0.03;

export class Switchboard {
  #context;
  #buffers;
  #passage;
  #voice = null; // what sounds now: {clip, source, release, began, offset}
  #position = 0; // while nothing sounds
  #earlier; // how long each clip had sounded before this voice
  onended = () => {};

  constructor(context, buffers, heardSeconds = []) {
    this.#context = context;
    this.#buffers = buffers;
    this.#earlier = buffers.map((_, clip) => heardSeconds[clip] ?? 0);
    this.#passage = { start: 0, end: buffers[0].duration, loop: false };
  }

  // The clip that sounds, or null.
  get playing() {
    return this.#voice?.clip ?? null;
  }

  get position() {
    return this.#positionAt(this.#context.currentTime);
  }

  get heardSeconds() {
    const now = this.#sounded(this.#context.currentTime);
    return this.#earlier.map((seconds, clip) => seconds + (clip === this.playing ? now : 0));
  }

  play(clip) {
    this.#change(clip);
  }

  pause() {
    this.#change(null);
  }

  seek(position) {
    this.#change(this.playing, { position });
  }

  setPassage(start, end, loop) {
    this.#change(this.playing, { passage: { start, end, loop } });
  }

  // Every change is the same: the voice that sounds fades out while a new one fades in.
  #change(clip, { position, passage = this.#passage } = {}) {
    const time = this.#onFrame(this.#context.currentTime + LEAD_SECONDS);
    position ??= this.#positionAt(time);
    if (this.#voice) {
      const { source, release } = this.#voice;
      this.#earlier[this.#voice.clip] += this.#sounded(time);
      release.gain.setValueAtTime(1, time).linearRampToValueAtTime(0, time + FADE_SECONDS);
      source.stop(time + FADE_SECONDS);
    }
    this.#passage = passage;
    this.#position = position >= passage.start && position < passage.end - FADE_SECONDS ? position : passage.start;
    this.#voice = clip === null ? null : this.#start(clip, time);
  }

  #start(clip, began) {
    const context = this.#context;
    const source = new AudioBufferSourceNode(context, { buffer: this.#cut(clip), loop: this.#passage.loop });
    // Two gains, so that a fade out can begin before the fade in is over.
    const attack = new GainNode(context, { gain: 0 });
    const release = new GainNode(context);
    attack.gain.setValueAtTime(0, began).linearRampToValueAtTime(1, began + FADE_SECONDS);
    source.connect(attack).connect(release).connect(context.destination);
    const offset = this.#onFrame(this.#position - this.#passage.start);
    source.start(began, offset);
    source.onended = () => {
      release.disconnect();
      if (this.#voice?.source !== source) return;
      this.#earlier[clip] += this.#sounded(Infinity);
      this.#voice = null;
      this.#position = this.#passage.start;
      this.onended();
    };
    return { clip, source, release, began, offset };
  }

  // The passage by itself, faded at both ends so that the loop has no click either.
  #cut(clip) {
    const whole = this.#buffers[clip];
    const { sampleRate, numberOfChannels } = whole;
    const first = Math.round(this.#passage.start * sampleRate);
    const length = Math.round(this.#length * sampleRate);
    const cut = new AudioBuffer({ length, sampleRate, numberOfChannels });
    const fade = Math.round(FADE_SECONDS * sampleRate);
    for (let channel = 0; channel < numberOfChannels; channel++) {
      const samples = cut.getChannelData(channel);
      samples.set(whole.getChannelData(channel).subarray(first, first + length));
      for (let frame = 0; frame < fade; frame++) {
        samples[frame] *= frame / fade;
        samples[length - 1 - frame] *= frame / fade;
      }
    }
    return cut;
  }

  get #length() {
    return this.#onFrame(this.#passage.end - this.#passage.start);
  }

  #sounded(time) {
    if (!this.#voice) return 0;
    const seconds = Math.max(0, time - this.#voice.began);
    return this.#passage.loop ? seconds : Math.min(seconds, this.#length - this.#voice.offset);
  }

  #positionAt(time) {
    if (!this.#voice) return this.#position;
    const into = this.#voice.offset + this.#sounded(time);
    return this.#passage.start + (this.#passage.loop ? into % this.#length : into);
  }

  // Between two samples the browser would interpolate, which dulls the very thing that is being judged.
  #onFrame(seconds) {
    return Math.round(seconds * this.#context.sampleRate) / this.#context.sampleRate;
  }
}
