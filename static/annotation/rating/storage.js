// JSON in localStorage. Where that is blocked or full, values last as long as the page does.
const NAMESPACE = "humdial.";
const inMemory = new Map();

function attempt(action, otherwise) {
  try {
    return action();
  } catch {
    return otherwise();
  }
}

export const storage = {
  get(key) {
    return inMemory.get(key) ?? attempt(() => JSON.parse(localStorage.getItem(NAMESPACE + key)), () => null);
  },

  set(key, value) {
    attempt(() => localStorage.setItem(NAMESPACE + key, JSON.stringify(value)), () => inMemory.set(key, value));
  },

  remove(key) {
    inMemory.delete(key);
    attempt(() => localStorage.removeItem(NAMESPACE + key), () => {});
  },

  keys(prefix) {
    const stored = attempt(() => Object.keys(localStorage), () => []).map((key) => key.slice(NAMESPACE.length));
    return [...stored, ...inMemory.keys()].filter((key) => key.startsWith(prefix)).sort();
  },

  // Calls back with each value that another tab adds.
  watch(prefix, onAdded) {
    addEventListener("storage", ({ key, oldValue, newValue }) => {
      if (key?.startsWith(NAMESPACE + prefix) && newValue && !oldValue) onAdded(JSON.parse(newValue));
    });
  },
};
