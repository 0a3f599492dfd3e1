// Sending a draft. All of it goes in one request, so one save makes one version.

import { find, form, path, request } from "../shared/api.js";
import { ask } from "../shared/dialog.js";
import { checkUpload } from "../shared/files.js";
import { cancelJob, follow, succeeded, TOO_LATE } from "../shared/jobs.js";
import { asProblem, Problem } from "../shared/problems.js";
import { go, say } from "../store/address.js";
import { changed, store } from "../store/state.js";
import { clipsOf, discardDraft, isChanged, rebase, sourcesOf, traitsOf } from "./draft.js";

const WITHOUT_LABELS = {
  title: "Fit without labels?",
  body:
    "Without labels, scores rarely change unless there are many clips. The service then suggests " +
    "which clips are most worth labelling.",
  action: "Fit without labels",
  decline: "Label them first",
};
const MOVED_ON =
  "The domain had changed, so nothing was saved. This form now builds on the newest work, with " +
  "your changes on top. Check it, and fit again.";

/** @param {unknown[]} entries @param {unknown} [value] */
const json = (entries, value = entries) => (entries.length ? JSON.stringify(value) : null);

/**
 * The fields that decide how the table is read, for the preview and the save alike.
 * @param {Draft} draft
 */
export function tableFields({ table, traits, removed, base }) {
  return {
    labels: table?.file,
    scale: table?.scale.trim(),
    columns: table && json(Object.keys(table.columns), table.columns),
    traits: traits.join(","),
    remove: [...removed],
    base_version: base?.version,
  };
}

/**
 * What the service makes of the draft's table. Nothing is stored.
 * @param {Draft} draft
 * @param {AbortSignal} signal
 * @param {Record<string, unknown>} [instead] Fields to send in place of the draft's.
 * @returns {Promise<Api["LabelPreview"]>}
 */
export async function preview(draft, signal, instead) {
  const fields = {
    ...tableFields(draft),
    domain: draft.domain,
    filenames: [...draft.files.keys()].join("\n"),
  };
  await checkUpload(draft.table ? [draft.table.file] : [], "max_table_bytes");
  return request("POST", path(["labels:preview"]), {
    body: form({ ...fields, ...instead }),
    signal,
  });
}

/**
 * Adds the traits that the user has typed, once the service has accepted their names.
 * @param {Draft} draft
 * @param {AbortSignal} signal
 */
export async function addTypedTraits(draft, signal) {
  const typed = draft.typedTrait.split(",").map((name) => name.normalize("NFC").trim());
  const known = traitsOf(draft).map(({ id }) => id.toLowerCase());
  const names = [...new Set(typed)].filter((name) => name && !known.includes(name.toLowerCase()));
  if (names.length) {
    const traits = [...draft.traits, ...names];
    const noTable = { labels: null, scale: null, columns: null };
    await preview(draft, signal, { ...noTable, traits: traits.join(","), ratings: "[]" });
    draft.traits = traits;
  }
  draft.typedTrait = "";
}

/** @param {Draft} draft */
function fieldsOf(draft) {
  const ratings = [...draft.ratings].flatMap(([clip, own]) =>
    [...own].map(([trait, value]) => ({ clip, trait, value })),
  );
  const subjects = [...draft.subjects].map(([clip, id]) => [clip, id.trim() || null]);
  const sources = sourcesOf(draft);
  return {
    ...tableFields(draft),
    videos: [...draft.files].map(([name, file]) => new File([file], name)),
    ratings: json(ratings),
    ratings_scale: ratings.length ? "0-1" : null,
    subjects: json(subjects, Object.fromEntries(subjects)),
    comparisons: json(draft.comparisons),
    ...(draft.sources.size &&
      (sources.length ? { sources } : draft.domain && { clear_sources: true })),
    activate: !draft.base?.active,
  };
}

/**
 * Finds what the service would refuse, before any video is uploaded.
 * @param {Draft} draft
 * @param {AbortSignal} signal
 */
async function check(draft, signal) {
  await addTypedTraits(draft, signal);
  const name = draft.typedName.trim();
  if (draft.base?.version && !isChanged(draft)) {
    throw new Problem({ detail: "Add a clip or change a label first." });
  }
  if (!draft.domain && name !== draft.triedName && (await find(path(["domains", name])))) {
    throw new Problem({ code: "domain_exists" });
  }
  const { min_domain_clips: fewest, max_domain_clips: most } = await checkUpload([
    ...draft.files.values(),
  ]);
  const { length } = clipsOf(draft);
  if (length < fewest || length > most) {
    const detail = `A domain takes from ${fewest} to ${most} clips, and this one has ${length}.`;
    throw new Problem({ detail });
  }
  const { table } = draft;
  if (!table) return;
  table.preview = await preview(draft, signal);
  if (table.preview.problems.length) {
    const detail = "Mend the label table first, or remove it. No clip was sent.";
    throw new Problem({ code: "invalid_labels", detail });
  }
}

/**
 * A new domain keeps its clips whatever becomes of its job, so the draft ends here.
 * @param {Draft} draft
 * @param {Control} control
 */
async function create(draft, control) {
  const hasLabels = draft.table || draft.ratings.size || draft.comparisons.length;
  if (!hasLabels && !(await ask(WITHOUT_LABELS))) return;
  const name = draft.typedName.trim();
  draft.triedName = name;
  /** @type {Api["Domain"]} */
  const { job } = await draft.upload(path(["domains"]), { name, ...fieldsOf(draft) }, control);
  const tooLate = control.cancel.aborted && !(await cancelJob(job.id));
  finish(draft, [name], tooLate ? TOO_LATE : "");
}

/**
 * The service keeps nothing of an edit that fails or is cancelled, so the draft stays until then.
 * @param {Draft} draft
 * @param {Control} control
 */
async function edit(draft, control) {
  const { base, domain } = draft;
  if (!base) return;
  const to = path(["domains", domain, "clips"]);
  /** @type {Api["Domain"]} */
  const reply = await draft.upload(to, fieldsOf(draft), control, { "If-Match": base.etag });
  base.etag = reply.etag;
  draft.sent = true;
  changed();
  const job = await follow(reply.job.id, control).finally(() => (draft.sent = false));
  // A domain with no active version does keep the clips of a request that failed.
  if (job.status === "failed" && !base.version) await rebase(draft, control);
  const { version } = succeeded(job);
  const same = `No new version was made, since it would be the same as version ${version}.`;
  const news = base.versions.includes(version ?? 0) ? same : control.cancel.aborted ? TOO_LATE : "";
  finish(draft, [domain, version], news);
}

/** @type {(draft: Draft, place: (string | number | null)[], news: string) => void} */
function finish({ domain }, place, news) {
  discardDraft(domain);
  store.lastAddress.delete("domains");
  if (store.route[0] !== "domains" || (store.route[1] ?? "") !== domain) return;
  go("domains", ...place);
  scrollTo(0, 0);
  if (news) say(news);
}

/** @param {Draft} draft */
export async function saveDraft(draft) {
  if (draft.task.running) return;
  draft.notes = [];
  await draft.task.run(async (control) => {
    control.report("Checking");
    try {
      await check(draft, control.signal);
      await (draft.domain ? edit : create)(draft, control);
    } catch (error) {
      if (!["domain_changed", "unknown_version"].includes(asProblem(error).code)) throw error;
      await rebase(draft, control);
      throw new Problem({ detail: MOVED_ON });
    }
  });
  changed();
}
