// A domain's versions, the newest first, with the buttons that roll back and forward.

import { button, h } from "../shared/dom.js";
import { count, moment } from "../shared/format.js";

const REASONS = {
  model_changed: "refitted for a new base model",
  subject_erased: "refitted after a person was erased",
  source_deleted: "refitted after a source was deleted",
};

export function versions(domain, { onUse, onRead }) {
  function standing(version) {
    if (!version.usable) return h("span.quiet", "For an earlier base model");
    if (version.active) return h("span.tag.on", "Active");
    const way = version.version < domain.active_version ? "back" : "forward";
    return button(`Roll ${way} to ${version.version}`, () => onUse(version));
  }

  function row(version) {
    const facts = [
      moment(version.created_at),
      count(version.report.clips.used.length, "clip"),
      REASONS[version.reason],
    ];
    const read = button("Report", () => onRead(version), "link");
    read.ariaLabel = `Report on version ${version.version}`;
    return h(
      "li",
      h("div", h("b", `Version ${version.version}`), h("small", facts.filter(Boolean).join(", "))),
      read,
      h("span.standing", standing(version)),
    );
  }

  return h(
    "section.part",
    h("h3", "Versions"),
    h("ul.versions", domain.versions.toReversed().map(row)),
  );
}
