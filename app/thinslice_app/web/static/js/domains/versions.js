// A domain's versions, the newest first, each a link to its report.

import { h, tag } from "../shared/dom.js";
import { count, moment } from "../shared/format.js";
import { address } from "../store/address.js";

/** @type {Record<string, string>} */
const REASONS = {
  model_changed: "refitted for a new base model",
  subject_erased: "refitted after a person was erased",
  source_deleted: "refitted after a source was deleted",
};

/** @param {Api["Domain"]} domain @param {number} shown */
export function versions(domain, shown) {
  /** @param {Api["Version"]} each */
  function row({ version, active, usable, reason, report, created_at: created }) {
    const facts = [
      moment(created),
      count(report.clips.used.length, "clip"),
      REASONS[reason],
      !usable && "for an earlier base model",
    ];
    const href = address("domains", domain.name, version);
    return h(
      "li",
      h("a", { href, "aria-current": version === shown ? "page" : null }, `Version ${version}`),
      active && tag("active", "on"),
      h("small", facts.filter(Boolean).join(", ")),
    );
  }

  return h(
    "section.part",
    h("h3", "Versions"),
    h("p.aside", "Open one to compare it with the active version, and to roll back or forward."),
    h("ul.results.versions", domain.versions.toReversed().map(row)),
  );
}
