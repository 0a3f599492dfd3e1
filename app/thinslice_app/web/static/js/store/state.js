// The one store of what this tab knows. Every view is drawn from it, and keeps no copy.
//
// What the service knows is not kept here. A view reads that with `useReply` while it is shown, and
// reads it again after `changed()`. So a deletion has only this store to clear, in forget.js.

import { nextTick, reactive, watch } from "../../vendor/vue.js";

/**
 * @typedef {object} Store
 * @property {string[]} route The parts of the address, such as ["domains", "cooking", "2"].
 * @property {Map<string, string>} lastAddress Where the user was in each section.
 * @property {{at: string, text: string} | null} notice It is shown at one address only.
 * @property {import("../shared/dialog.js").Question | null} question
 * @property {string | null} key
 * @property {boolean} needsKey
 * @property {string[] | null} scopes What the key may do, once that is known.
 * @property {number} revision It rises when the service's data may have changed.
 * @property {number} erasures How many people were erased. Each erasure rebuilds the view.
 * @property {{subject: string, always: boolean, domain: string}} filing For the next clip.
 * @property {LocalClip[]} clips Videos from this device, since the service keeps none to play.
 * @property {LocalClip | null} staged The clip that Score shows until it has a result's address.
 * @property {string[]} ownResults The ids of this tab's results, the newest first.
 * @property {Map<string, Draft>} drafts Unsent forms by domain. A new domain's is under "".
 * @property {import("./deletions.js").Deletion[]} deletions
 */

// These outlive a reload and end with the tab. None of them may name a person.
const KEPT = /** @type {const} */ (["key", "ownResults", "deletions"]);

/** @type {Store} */
export const store = reactive({
  route: [],
  lastAddress: new Map(),
  notice: null,
  question: null,
  key: null,
  needsKey: false,
  scopes: null,
  revision: 0,
  erasures: 0,
  filing: { subject: "", always: false, domain: "" },
  clips: [],
  staged: null,
  ownResults: [],
  drafts: new Map(),
  deletions: [],
  ...JSON.parse(sessionStorage.getItem("thinslice") ?? "{}"),
});

watch(
  () => JSON.stringify(Object.fromEntries(KEPT.map((name) => [name, store[name]]))),
  (text) => sessionStorage.setItem("thinslice", text),
);

/** Has every view that is shown read the service's data again. */
export function changed() {
  store.revision++;
}

/**
 * Whether the key has any of these scopes.
 * @param {...string} scopes
 */
export const may = (...scopes) => scopes.some((scope) => store.scopes?.includes(scope));

export async function forgetKey() {
  Object.assign(store, { key: null, ownResults: [] });
  await nextTick();
  location.reload();
}
