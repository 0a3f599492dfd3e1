// Taking out of the store what was deleted from the service. Other tabs of the page are told too.

import { discardDraft, forgetInDraft } from "../domains/draft.js";
import { discardClip } from "../score/clips.js";
import { digestOf } from "../shared/files.js";
import { redirect } from "./address.js";
import { changed, store } from "./state.js";

/**
 * @typedef {object} Erasure
 * @property {string} subject
 * @property {string[]} files The SHA-256 of each of their files.
 * @property {Api["AffectedDomain"][]} domains
 */

const otherTabs = new BroadcastChannel("thinslice erasures");
otherTabs.addEventListener("message", ({ data }) => forgetHere(data));

/** @param {Erasure} erasure */
export function forgetPerson(erasure) {
  otherTabs.postMessage(erasure);
  return forgetHere(erasure);
}

/** @param {Erasure} erasure */
async function forgetHere({ subject, files, domains }) {
  /** @param {string | null | undefined} id */
  const isThem = (id) => id?.normalize("NFC").trim() === subject;
  /** @param {File} file */
  const isTheirs = async (file) => files.includes((await digestOf(file)) ?? "");

  if (isThem(store.filing.subject)) Object.assign(store.filing, { subject: "", always: false });
  for (const clip of [...store.clips]) {
    const isCopy = clip.sha256 ? files.includes(clip.sha256) : await isTheirs(clip.file);
    if (isThem(clip.subject) || isCopy) discardClip(clip);
  }
  for (const [name, draft] of store.drafts) {
    const stored = domains.find((domain) => domain.name === name)?.clips ?? [];
    await forgetInDraft(draft, { subject, files, stored, isThem, isTheirs });
  }
  if (store.route[0] === "subjects" && isThem(store.route[1])) redirect("subjects");
  store.lastAddress.clear();
  store.erasures++;
  changed();
}

/** @param {string} id */
export function forgetResult(id) {
  store.clips.filter((clip) => clip.id === id).forEach(discardClip);
  store.ownResults = store.ownResults.filter((each) => each !== id);
}

/**
 * Views that offer a choice of domains drop this one when they next read the list.
 * @param {string} name
 */
export function forgetDomain(name) {
  discardDraft(name);
  store.lastAddress.delete("domains");
  changed();
}
