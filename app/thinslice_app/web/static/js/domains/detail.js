// One domain: its running job, a version's report, the comparison, and the versions.

import { activity, problemNotice } from "../shared/activity.js";
import { get, put, request } from "../shared/api.js";
import { ask } from "../shared/dialog.js";
import { button, fill, h } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { cancelJob, isActive, watchJob } from "../shared/jobs.js";
import { comparison } from "./compare.js";
import { clipsForm } from "./form.js";
import { report } from "./report.js";
import { versions } from "./versions.js";

function outcome({ job, state }, onRetry) {
  if (job.status === "succeeded") return null;
  if (isActive(job)) return h("p.aside", "The job goes on if you close this page.");
  const effect =
    state === "ready" ? "the active version is unchanged" : "there is no version to use";
  return [
    job.error ? problemNotice(job.error) : h("p.notice", `The job was cancelled, so ${effect}.`),
    button("Fit again", onRetry),
  ];
}

export function domainDetail(name, { drafts, onChange, onDraftDone }) {
  const path = `v1/domains/${encodeURIComponent(name)}`;
  const heading = h("h2.domain-name", { tabIndex: -1 }, name);
  const tools = h("div.actions");
  const job = activity();
  const errand = activity();
  const compare = comparison(name);
  const [body, reported] = [h("div"), h("div")];
  const element = h("article", h("div.titled", heading, tools), job.element, errand.element, body);
  let closed = false;

  /** Does `change`, if there is one, and then shows the domain as it stands. */
  async function load(change) {
    const domain = await errand.run(async ({ signal }) => {
      await change?.();
      return get(path, signal);
    });
    if (closed) return;
    onChange();
    if (!domain) return;
    draw(domain);
    if (!isActive(domain.job)) return job.clear();
    const watch = (control) => watchJob(domain.job.id, control.report, control.signal);
    if (await job.run(watch, () => load(() => cancelJob(domain.job.id)))) load();
  }

  function draw(domain) {
    const draft = drafts.get(name);
    const shown = domain.versions.find((each) => each.active) ?? domain.versions.at(-1);
    const onUse = ({ version }) => load(() => put(`${path}/active-version`, { version }));
    const onRead = (version) => {
      fill(reported, report(version));
      reported.querySelector("h3").focus();
    };
    fill(reported, shown && report(shown));
    fill(
      tools,
      !draft && button("Add clips or correct labels", () => edit(domain)),
      button("Delete", () => erase(domain), "danger"),
    );
    const overview = [
      outcome(domain, () => refit(domain)),
      reported,
      domain.state === "ready" && compare.element,
      shown && versions(domain, { onUse, onRead }),
    ];
    if (!draft?.element.isConnected) fill(body, draft?.element ?? overview);
    compare.expect(domain.active_version);
    if (document.activeElement === document.body) heading.focus({ preventScroll: true });
  }

  function edit(domain) {
    drafts.set(name, clipsForm(domain, onDraftDone));
    draw(domain);
  }

  function refit({ method }) {
    const body = new FormData();
    body.append("method", method);
    load(() => request("POST", `${path}/clips`, { body }));
  }

  async function erase(domain) {
    const loss = `${count(domain.clips, "clip")}, ${count(domain.versions.length, "version")}`;
    const body = h("p", `Its ${loss}, predictions and profiles are deleted for good.`);
    if (!(await ask({ title: `Delete ${name}?`, body, action: "Delete for good", kind: "danger" })))
      return;
    try {
      await request("DELETE", path);
      drafts.delete(name);
      location.hash = "#/domains";
    } catch (problem) {
      errand.fail(problem);
    }
  }

  function close() {
    closed = true;
    job.clear();
    errand.clear();
  }

  load();
  return { element, close };
}
