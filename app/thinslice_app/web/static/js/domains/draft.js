// A draft: the changes in a domain's form, on top of the version that they build on.
//
// It holds only what the user changed. So it can move to a newer version when someone else has
// saved first, and what is sent is always the difference from what the service holds.

import { reactive } from "../../vendor/vue.js";
import { find, get, isActive, path } from "../shared/api.js";
import { confirmLoss } from "../shared/dialog.js";
import { resultOf } from "../shared/files.js";
import { count } from "../shared/format.js";
import { follow, uploader } from "../shared/jobs.js";
import { newTask } from "../shared/tasks.js";
import { ofTrait, traitsWith } from "../shared/traits.js";
import { store } from "../store/state.js";

/**
 * @typedef {object} Base
 * @property {number | null} version Null where the domain has none yet.
 * @property {number[]} versions
 * @property {number | null} active
 * @property {string} etag
 * @property {Api["DomainVideo"][]} videos
 * @property {string[]} traits
 * @property {string[]} sources
 * @property {string[]} suggested
 * @property {Api["SuggestedPair"][]} pairs
 *
 * @typedef {object} Table
 * @property {File} file
 * @property {string} scale
 * @property {Record<string, string>} columns Only those that the user chose.
 * @property {Api["LabelPreview"] | null} preview
 *
 * @typedef {Api["SuggestedPair"] & {winner: string}} Choice The winner is "" for a tie.
 *
 * @typedef {object} Draft
 * @property {number} key
 * @property {string} domain Its name, or "" for a new one.
 * @property {string} typedName
 * @property {string} triedName This form may have made that domain, if the reply was lost.
 * @property {Base | null} base Null until it has been read.
 * @property {Map<string, File>} files The videos to add, by their names in the domain.
 * @property {Set<string>} removed
 * @property {Map<string, Map<string, number | null>>} ratings By clip and then by trait.
 * @property {Map<string, string>} subjects
 * @property {Choice[]} comparisons
 * @property {string[]} traits The traits to add.
 * @property {string} typedTrait
 * @property {Map<string, boolean>} sources Whether each is ticked, where the user changed that.
 * @property {Table | null} table
 * @property {Pick<Prediction, "filename" | "sha256" | "subject">[]} wanted Files that drift asks
 *   for.
 * @property {"rate" | "compare"} mode
 * @property {string} chosen The clip in the labeller.
 * @property {boolean} wantsFocus Whether the labeller is to take the keyboard and play.
 * @property {string[]} notes
 * @property {boolean} sent Whether the service has all of it, and is fitting it.
 * @property {Task} task
 * @property {import("../shared/jobs.js").Upload} upload
 *
 * @typedef {object} DraftClip
 * @property {string} name
 * @property {File | undefined} file
 * @property {Api["DomainVideo"] | undefined} stored As the base has it.
 * @property {Api["DomainVideo"] | undefined} given As it will be but for the user's own changes.
 */

/** @type {Base} */
const NOTHING = {
  ...{ version: null, versions: [], active: null, etag: "" },
  ...{ videos: [], traits: [], sources: [], suggested: [], pairs: [] },
};

let lastKey = 0;

/**
 * The domain's draft, which is started if there is none.
 * @param {string} domain
 */
export function openDraft(domain) {
  const known = store.drafts.get(domain);
  if (known) return known;
  /** @type {Draft} */
  const draft = reactive({
    key: ++lastKey,
    domain,
    typedName: "",
    triedName: "",
    base: domain ? null : structuredClone(NOTHING),
    files: new Map(),
    removed: new Set(),
    ratings: new Map(),
    subjects: new Map(),
    comparisons: [],
    traits: [],
    typedTrait: "",
    sources: new Map(),
    table: null,
    wanted: [],
    mode: "rate",
    chosen: "",
    wantsFocus: false,
    notes: [],
    sent: false,
    task: newTask(),
    upload: uploader(),
  });
  store.drafts.set(domain, draft);
  return draft;
}

/** @param {string} domain */
export function discardDraft(domain) {
  store.drafts.get(domain)?.task.clear();
  store.drafts.delete(domain);
}

/**
 * Reads what the draft builds on: that version if it exists, or else the newest work. Where the
 * user chose the version, they are asked before any of their entries is dropped.
 * @param {Draft} draft
 * @param {Control} control
 * @param {number} [wanted]
 */
export async function rebase(draft, control, wanted) {
  const { signal, report } = control;
  const name = draft.domain;
  report("Reading the domain");
  /** @type {Api["Domain"]} */
  const domain = await get(path(["domains", name]), signal);
  if (isActive(domain.job)) {
    // That job may be someone else's, so it is only watched.
    await follow(domain.job.id, { ...control, cancel: new AbortController().signal });
    return rebase(draft, control, wanted);
  }
  const versions = domain.versions.map((each) => each.version);
  const candidates = [wanted, domain.newest_version, domain.active_version];
  const version = candidates.find((each) => each && versions.includes(each)) ?? null;
  /** @type {[VersionDetail | null, Api["Suggestions"] | null]} */
  const [detail, suggestions] = await Promise.all([
    version && get(path(["domains", name, "versions", version]), signal),
    version && find(path(["domains", name, "suggestions"], { version, limit: 100 }), signal),
  ]);
  const { videos, traits, sources } = detail ?? domain;
  const base = {
    ...{ version, versions, active: domain.active_version, etag: domain.etag },
    ...{ videos, traits, sources, pairs: suggestions?.pairs ?? [] },
    suggested: suggestions?.items.slice(0, 10).map((each) => each.filename) ?? [],
  };
  const lost = countEntries(draft) - countEntries(keptEntries({ ...draft, base }));
  const loss = `It lacks the clips or traits for ${count(lost, "entry", "entries")} of yours.`;
  if (lost && wanted && !(await confirmLoss(`Build on version ${version}?`, loss, "Drop them")))
    return;
  if (lost && !wanted) draft.notes.push(`The domain has changed. ${loss} That work is gone.`);
  draft.base = base;
  const held = new Set(videos.map((each) => each.filename));
  draft.removed = new Set([...draft.removed].filter((each) => held.has(each)));
  dropStrayLabels(draft);
}

/**
 * An erasure or a deleted source withdraws versions, perhaps from another program. A draft that
 * built on one moves on, and so shows no clip that the service has erased.
 * @param {Draft} draft
 * @param {Control} control
 */
export async function checkBase(draft, control) {
  const from = path(["domains", draft.domain, "versions", draft.base?.version ?? 0]);
  if (!(await find(from, control.signal))) await rebase(draft, control);
}

/**
 * The suggested ones come first, in their order.
 * @param {Draft} draft
 * @returns {DraftClip[]}
 */
export function clipsOf({ base, files, removed, table }) {
  const { videos, suggested } = base ?? NOTHING;
  /** @param {Api["DomainVideo"][]} list */
  const byName = (list) => new Map(list.map((each) => [each.filename, each]));
  const stored = byName(videos.filter((each) => !removed.has(each.filename)));
  const listed = byName(table?.preview?.videos ?? []);
  const first = suggested.filter((name) => stored.has(name));
  return [...new Set([...first, ...stored.keys(), ...files.keys()])].map((name) => ({
    name,
    file: files.get(name),
    stored: stored.get(name),
    given: listed.get(name) ?? stored.get(name),
  }));
}

/** @param {Draft} draft */
export const traitsOf = ({ base, traits }) =>
  traitsWith([...new Set([...(base?.traits ?? []), ...traits])]);

/**
 * The label as it will be once the form is sent.
 * @type {(draft: Draft, clip: DraftClip, trait: string) => number | null}
 */
export function labelOf({ ratings }, { name, given }, trait) {
  const own = ratings.get(name)?.get(trait);
  return own === undefined ? ofTrait(given?.labels, trait) : own;
}

/** @type {(draft: Draft, clip: DraftClip, trait: string, value: number | null) => void} */
export function setLabel({ ratings }, { name, given }, trait, value) {
  const own = new Map(ratings.get(name));
  if (value === ofTrait(given?.labels, trait)) own.delete(trait);
  else own.set(trait, value);
  if (own.size) ratings.set(name, own);
  else ratings.delete(name);
}

/** @param {Draft} draft @param {DraftClip} clip */
export const subjectOf = ({ subjects }, { name, given }) =>
  subjects.get(name) ?? given?.subject ?? "";

/** @param {Draft} draft */
export function sourcesOf({ base, sources }) {
  const all = new Set([...(base?.sources ?? []), ...sources.keys()]);
  return [...all].filter((name) => sources.get(name) ?? true);
}

/** @param {Draft} draft */
export function isChanged(draft) {
  const { files, removed, ratings, subjects, comparisons, traits, table, base } = draft;
  const sizes = [
    files.size,
    removed.size,
    ratings.size,
    subjects.size,
    comparisons.length,
    traits.length,
  ];
  return (
    sizes.some(Boolean) ||
    Boolean(table) ||
    String(sourcesOf(draft)) !== String(base?.sources ?? [])
  );
}

/** @param {Draft} draft */
export const hasUnsentWork = (draft) => !draft.sent && isChanged(draft);

/**
 * A file takes the name and the labels of a clip that was set aside under that name. Otherwise a
 * file whose name is taken gets a number. Gives its name in the domain.
 * @param {Draft} draft
 * @param {File} file
 */
function addFile(draft, file) {
  /** @param {File} other */
  const isSame = (other) =>
    other.name === file.name &&
    other.size === file.size &&
    other.lastModified === file.lastModified;
  const repeated = [...draft.files].find(([, other]) => isSame(other));
  if (repeated) return repeated[0];

  const clips = new Map(clipsOf(draft).map((clip) => [clip.name.toLowerCase(), clip]));
  const plain = file.name.normalize("NFC").replace(/[\\\p{Cc}]|%22/gu, "_");
  const namesake = clips.get(plain.toLowerCase());
  let name = plain;
  if (namesake?.stored?.set_aside && !namesake.file) {
    name = namesake.name;
    draft.notes.push(`This file replaces ${name}, which was set aside, and keeps its labels.`);
  } else if (namesake) {
    for (let number = 2; clips.has(name.toLowerCase()); number++) {
      name = plain.replace(/(\.[^.]*)?$/, ` (${number})$1`);
    }
    draft.notes.push(`Another clip is named ${file.name}, so this one is ${name}.`);
  }
  draft.files.set(name, file);
  return name;
}

/**
 * A file that drift asked for is filed under its result's subject.
 * @param {Draft} draft
 * @param {File[]} files
 */
export async function addFiles(draft, files) {
  const names = files.map((file) => addFile(draft, file));
  draft.chosen = names[0] ?? draft.chosen;
  for (const [index, file] of files.entries()) {
    const result = await resultOf(file, draft.wanted);
    if (!result || !draft.files.has(names[index])) continue;
    draft.wanted = draft.wanted.filter((each) => each !== result);
    if (result.subject) draft.subjects.set(names[index], result.subject);
  }
}

/**
 * Has a form ask for these results' videos.
 * @param {string} domain
 * @param {Prediction[]} results
 */
export function askForClips(domain, results) {
  openDraft(domain).wanted = results.map(({ filename, sha256, subject }) => ({
    filename,
    sha256,
    subject,
  }));
}

/** @param {Draft} draft @param {string} name */
export function removeClip(draft, name) {
  draft.files.delete(name);
  if (draft.base?.videos.some((each) => each.filename === name)) draft.removed.add(name);
  dropStrayLabels(draft);
}

/** @typedef {Pick<Draft, "ratings" | "subjects" | "comparisons">} Entries */

/** @param {Entries} entries */
const countEntries = ({ ratings, subjects, comparisons }) =>
  [...ratings.values()].reduce((sum, own) => sum + own.size, subjects.size + comparisons.length);

/**
 * What was entered for the clips and traits that the draft still has.
 * @param {Draft} draft
 * @returns {Entries}
 */
function keptEntries(draft) {
  const names = new Set(clipsOf(draft).map((clip) => clip.name));
  const traits = new Set(traitsOf(draft).map((trait) => trait.id));
  const ratings = new Map();
  for (const [name, own] of draft.ratings) {
    const kept = [...own].filter(([trait]) => traits.has(trait));
    if (names.has(name) && kept.length) ratings.set(name, new Map(kept));
  }
  return {
    ratings,
    subjects: new Map([...draft.subjects].filter(([name]) => names.has(name))),
    comparisons: draft.comparisons.filter(
      ({ left, right, trait }) => names.has(left) && names.has(right) && traits.has(trait),
    ),
  };
}

/** @param {Draft} draft */
export function dropStrayLabels(draft) {
  Object.assign(draft, keptEntries(draft));
}

/**
 * Takes an erased person's clips, labels and id out of a draft.
 * @param {Draft} draft
 * @param {object} person
 * @param {string} person.subject
 * @param {string[]} person.files The SHA-256 of each of their files.
 * @param {string[]} person.stored The names of their clips in this domain.
 * @param {(id: string | null | undefined) => boolean} person.isThem
 * @param {(file: File) => Promise<boolean>} person.isTheirs
 */
export async function forgetInDraft(draft, { subject, files, stored, isThem, isTheirs }) {
  const theirs = new Set(stored);
  for (const clip of clipsOf(draft)) {
    const ids = [subjectOf(draft, clip), clip.given?.subject, clip.stored?.subject];
    if (ids.some(isThem) || (clip.file && (await isTheirs(clip.file)))) theirs.add(clip.name);
  }
  // It can't be told whom a table names until it has been read without a fault.
  const preview = draft.table?.preview;
  const isUnread = Boolean(draft.table) && preview?.problems.length !== 0;
  const shown = JSON.stringify(preview ?? null);
  const isInTable =
    isUnread || [subject, ...theirs].some((text) => shown.includes(JSON.stringify(text)));
  draft.wanted = draft.wanted.filter(
    (each) => !isThem(each.subject) && !files.includes(each.sha256 ?? ""),
  );
  if (!theirs.size && !isInTable) return;

  if (!draft.sent) draft.task.cancel(); // An upload that is under way would bring them back.
  if (isInTable) draft.table = null;
  if (draft.base)
    draft.base.videos = draft.base.videos.filter((each) => !theirs.has(each.filename));
  for (const name of theirs) {
    draft.files.delete(name);
    draft.removed.delete(name);
  }
  dropStrayLabels(draft);
  const also = isInTable ? ", and so was the table, which may have named them" : "";
  draft.notes = [`A person was erased, so any clip of theirs was taken out of this form${also}.`];
}
