// What outlasts a reload of this tab. A browser that blocks cookies throws at any use of its storage.

/** @type {Map<string, string>} */
const unstored = new Map();

/** @param {string} name */
export function recall(name) {
  try {
    return unstored.get(name) ?? sessionStorage.getItem(name) ?? undefined;
  } catch {
    return undefined;
  }
}

/** @param {string} name @param {string} value */
export function remember(name, value) {
  try {
    sessionStorage.setItem(name, value);
  } catch {
    unstored.set(name, value);
  }
}
