// The responses that a live output has requested in advance. A slider that finds its response here
// is drawn in the same frame as its figure.

const MAX_ENTRY_COUNT = 16;
// Python serves one request at a time, so a wrong prediction delays the next by this much.
const MAX_PREFETCH_COST_MS = 100;

export class ResponseCache {
  #sendRequest;
  #getStamp;
  #entries = new Map(); // promises, oldest first
  #lastDurationMs = 0;

  /** `sendRequest(request)` asks Python. `getStamp()` identifies the program that would answer. */
  constructor(sendRequest, getStamp) {
    this.#sendRequest = sendRequest;
    this.#getStamp = getStamp;
  }

  /** Resolve to the prefetched response to `request`, or else to a new one. */
  fetch(request) {
    return this.#entries.get(this.#createKey(request)) ?? this.#sendAndTime(request);
  }

  /** Send `request` and keep its response, unless the last response was slow. */
  async prefetch(request) {
    const key = this.#createKey(request);
    if (this.#entries.has(key) || this.#lastDurationMs > MAX_PREFETCH_COST_MS) return;
    this.#entries.set(key, this.#sendAndTime(request));
    if (this.#entries.size > MAX_ENTRY_COUNT)
      this.#entries.delete(this.#entries.keys().next().value);
    await this.#entries.get(key).catch((error) => {
      this.#entries.delete(key);
      throw error;
    });
  }

  #createKey(request) {
    return JSON.stringify([this.#getStamp(), request]);
  }

  async #sendAndTime(request) {
    const startTime = performance.now();
    const response = await this.#sendRequest(request);
    this.#lastDurationMs = performance.now() - startTime;
    return response;
  }
}
