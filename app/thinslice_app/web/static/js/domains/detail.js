// One domain: its running job, one version's report and clips, and the list of its versions.

import { activity, problemNotice } from "../shared/activity.js";
import { address, go } from "../shared/address.js";
import { find, form, get, path, request } from "../shared/api.js";
import { deleting } from "../shared/deletions.js";
import { ask, confirmLoss } from "../shared/dialog.js";
import { button, fill, h, oneAtATime } from "../shared/dom.js";
import { count, listed } from "../shared/format.js";
import { failure, follow, isActive } from "../shared/jobs.js";
import { may } from "../shared/scopes.js";
import { candidate } from "./candidate.js";
import { comparison } from "./compare.js";
import { clipFit } from "./fit.js";
import { report } from "./report.js";
import { versions } from "./versions.js";

/** The domain, the version with this number or else the active or newest, and the active one. */
async function read(name, number, signal) {
  const domain = await get(path(["domains", name]), signal);
  const known = domain.versions.map((each) => each.version);
  const wanted = [number, domain.active_version, known.at(-1)].find((each) => known.includes(each));
  const version = (at) => at && find(path(["domains", name, "versions", at]), signal);
  const suggestions = path(["domains", name, "suggestions"], { version: wanted });
  const [shown, other, suggested] = await Promise.all([
    version(wanted),
    wanted === domain.active_version ? null : version(domain.active_version),
    wanted && get(suggestions, signal).catch(() => null), // an old version has none
  ]);
  return { domain, shown, other, suggested: suggested?.items.map((each) => each.filename) ?? [] };
}

function lastJob({ job, state }, onRetry) {
  if (job.status === "succeeded") return null;
  if (isActive(job)) return h("p.aside", "The job goes on if you close this page.");
  const how = job.error ? "failed" : "was cancelled";
  const effect = state === "failed" ? "there is no version to use" : "it changed nothing";
  return [
    h("p.notice", `The last job ${how}, so ${effect}.`),
    job.error && problemNotice(failure(job)),
    state === "failed" && button("Fit again", onRetry, "needs-adapt"),
  ];
}

function otherVersions({ name, versions }, shown, number) {
  const newest = versions.at(-1)?.version;
  const link = h("a", { href: address("domains", name, newest) }, `version ${newest}`);
  return [
    number > 0 && number !== shown?.version && h("p.notice", `There is no version ${number}.`),
    shown?.active &&
      newest > shown.version &&
      h("p.notice", "The newest is ", link, ", which is not active."),
  ];
}

/** `desk` is the view's side: its `drafts`, `startDraft`, `onChange`, `onJobEnd` and `onDeleted`. */
export function domainDetail(name, number, news, desk) {
  const heading = h("h2.name", { tabIndex: -1 }, h("bdi", name));
  const tools = h("div.actions");
  const [loading, errand, job] = [activity(), activity(), activity()];
  const body = h("div", desk.drafts.get(name)?.element);
  const said = h("div", { role: "status" }, news && h("p.notice", news));
  const progress = [job.element, errand.element, loading.element];
  const element = h("article", h("div.titled", heading, tools), said, progress, body);
  let closed = false;
  let seen; // what `read` gave last

  /** Shows the domain as it stands, and follows the job with this id, or any that is under way. */
  async function load(started) {
    desk.onChange();
    if (closed || desk.drafts.has(name)) return;
    const earlier = seen?.domain;
    const found = await loading.run(({ signal }) => read(name, number, signal));
    if (!found) return;
    const { domain } = (seen = found);
    draw(found);
    // A second change would build on the version that is shown, and leave out the first.
    const busy = element.classList.toggle("busy", Boolean(started) || isActive(domain.job));
    if (!busy) return;
    const text = "Any clips and labels that were sent with it are dropped.";
    const mayCancel = () =>
      !domain.versions.length || confirmLoss("Cancel the job?", text, "Cancel it");
    const watch = (control) => follow(started ?? domain.job.id, control);
    const ended = await job.run(watch, may("adapt") && mayCancel);
    if (ended) desk.onJobEnd(name, ended, started ? earlier : domain);
  }

  function draw({ domain, shown, other, suggested }) {
    fill(
      tools,
      suggested.length > 0 &&
        button("Label suggested clips", () => edit(suggested[0]), "needs-adapt"),
      button("Add clips or correct labels", () => edit(), "needs-adapt"),
      button("Delete", erase, "danger.needs-erase"),
    );
    fill(
      body,
      lastJob(domain, refit),
      otherVersions(domain, shown, number),
      shown && [
        !shown.active && candidate(shown, other, activate),
        report(shown),
        clipFit(shown, { onEdit: edit, onRemove: remove }),
        shown.usable && comparison(name, shown.version, other?.usable ? other.version : null),
        versions(domain, shown.version),
      ],
    );
    if (document.activeElement === document.body) heading.focus({ preventScroll: true });
  }

  function edit(filename) {
    const { domain, shown: base, suggested } = seen;
    const draft = desk.startDraft({ domain, base, suggested });
    [job, errand, loading].forEach((each) => each.clear());
    [tools, said].forEach((part) => fill(part));
    fill(body, draft.element);
    draft.open(filename);
  }

  /**
   * Makes one change to the domain as the user saw it, unless the `question` calls it off.
   * `send` resolves to true if the domain is gone, or may name a job as `started`.
   */
  const change = oneAtATime(async (send, question) => {
    if (question && !(await question())) return;
    fill(said);
    const reply = await errand.run((control) => send({ "If-Match": seen.domain.etag }, control));
    if (reply === true) desk.onDeleted(name);
    else load(reply?.started);
  });

  const starting = (method, to, body) => async (headers) => ({
    started: (await request(method, to, { body, headers })).job.id,
  });

  function activate({ version }) {
    change((headers) =>
      request("PUT", path(["domains", name, "active-version"]), {
        body: JSON.stringify({ version }),
        headers: { ...headers, "Content-Type": "application/json" },
      }),
    );
  }

  function refit() {
    change(
      starting("POST", path(["domains", name, "clips"]), form({ method: seen.domain.method })),
    );
  }

  function remove(filename) {
    const { domain, shown } = seen;
    const options = { base_version: shown.version, activate: !domain.active_version };
    const body = h("p", "A new version is fitted without it. Earlier versions keep the clip.");
    change(starting("DELETE", path(["domains", name, "clips", filename], options)), () =>
      ask({ title: `Remove ${filename}?`, body, action: "Fit without it" }),
    );
  }

  function erase() {
    const { clips, versions, used_by: users } = seen.domain;
    const text = [
      `Its ${count(clips, "clip")} and ${count(versions.length, "version")} are deleted for good. Results stay.`,
      users.length > 0 &&
        ` The versions of ${listed(users)} that learnt from it are withdrawn and fitted again.`,
    ];
    const send = (headers, control) =>
      deleting(path(["domains", name]), `The domain ${name}`, headers)(control);
    change(send, () => confirmLoss(`Delete ${name}?`, text, "Delete for good"));
  }

  function close() {
    closed = true;
    [job, loading].forEach((each) => each.clear());
  }

  load();
  return { element, close };
}
