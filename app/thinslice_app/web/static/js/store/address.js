// Addresses within the page, such as #/domains/cooking/2. A part may be any text.

import { store } from "./state.js";

/** @typedef {string | number | null | undefined} Part */

/** @param {...Part} parts */
export function address(...parts) {
  return `#/${parts.flatMap((part) => (part ? encodeURIComponent(part) : [])).join("/")}`;
}

/** @param {...Part} parts */
export const isAt = (...parts) => address(...store.route) === address(...parts);

export function readAddress() {
  try {
    store.route = location.hash.slice(2).split("/").filter(Boolean).map(decodeURIComponent);
  } catch {
    store.route = [];
  }
  const here = address(...store.route);
  store.lastAddress.set(store.route[0], here);
  if (store.notice?.at !== here) store.notice = null;
}

/** @param {...Part} parts */
export function go(...parts) {
  if (!isAt(...parts)) history.pushState(null, "", address(...parts));
  readAddress();
}

/**
 * Goes there in place of the present address, which leaves the history.
 * @param {...Part} parts
 */
export function redirect(...parts) {
  history.replaceState(null, "", address(...parts));
  readAddress();
}

/**
 * Shows a notice at the present address, until the user leaves it.
 * @param {string} text
 */
export function say(text) {
  store.notice = { at: address(...store.route), text };
}
