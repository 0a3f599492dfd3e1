// A version that is not active, beside the active one.

import { h, table } from "../shared/dom.js";
import { count, figure, listed, mean, signed } from "../shared/format.js";
import { BIG_FIVE, ofTrait, traitsWith } from "../shared/traits.js";

/** @param {VersionDetail} version */
const byName = ({ videos }) => new Map(videos.map((video) => [video.filename, video]));

/**
 * What a clip was told, whichever traits its version knows.
 * @param {Api["DomainVideo"]} [video]
 */
function labelsOf(video) {
  const labels = Object.entries(video?.labels ?? {}).filter(([, value]) => value !== null);
  return JSON.stringify([labels, video?.subject, video?.split]);
}

/** @type {(candidate: VersionDetail, active: VersionDetail, shared: string[]) => string} */
function differences(candidate, active, shared) {
  const [before, after] = [active, candidate].map(byName);
  const changed = shared.filter((name) => labelsOf(before.get(name)) !== labelsOf(after.get(name)));
  const pairs = candidate.comparisons - active.comparisons;
  /** @type {[number, string, string][]} */
  const counts = [
    [after.size - shared.length, "clip", "added"],
    [before.size - shared.length, "clip", "removed"],
    [changed.length, "clip", "labelled differently"],
    [Math.abs(pairs), "comparison", pairs > 0 ? "added" : "removed"],
    [candidate.traits.filter((each) => !active.traits.includes(each)).length, "trait", "added"],
  ];
  const parts = counts.flatMap(([number, what, how]) =>
    number ? `${count(number, what)} ${how}` : [],
  );
  return parts.length ? `It has ${listed(parts)}.` : "It has the same clips and labels.";
}

/** @param {VersionDetail} candidate @param {VersionDetail} active */
function beside(candidate, active) {
  const [before, after] = [active, candidate].map(byName);
  const shared = [...after.keys()].filter((name) => before.has(name));
  const scored = shared.filter((name) => before.get(name)?.scores && after.get(name)?.scores);

  /**
   * @type {(name: string, digits: number, measure: (version: VersionDetail) => number | null |
   *   undefined) => Child[]}
   */
  function row(name, digits, measure) {
    const [old, next] = [active, candidate].map(measure);
    const change =
      typeof old === "number" && typeof next === "number" ? signed(next - old, digits) : "–";
    return [name, figure(old, digits), figure(next, digits), change];
  }
  /** @type {(version: VersionDetail, trait: string) => number | null} */
  function meanScore(version, trait) {
    const videos = version === active ? before : after;
    return mean(scored.map((name) => ofTrait(videos.get(name)?.scores, trait)));
  }

  const traits = traitsWith([...new Set([...active.traits, ...candidate.traits])]);
  const rows = [
    row("Big Five error", 3, ({ report }) =>
      mean(BIG_FIVE.map(({ id }) => report.errors?.[id]?.after)),
    ),
    row("Rank correlation", 2, ({ report }) => report.ranking?.after),
    ...traits.map(({ id, name }) => row(name, 2, (version) => meanScore(version, id))),
  ];
  const headings = ["", `Version ${active.version}`, `Version ${candidate.version}`, "Change"];
  const about =
    "A lower error and a higher rank correlation are better, and each version is measured on its " +
    `own labels. The traits are mean scores over the ${count(scored.length, "clip")} that both have.`;
  return [
    h("p", differences(candidate, active, shared)),
    table("beside", headings, rows),
    h("p.aside", about),
  ];
}

/** @type {(shown: VersionDetail, active: VersionDetail | null, activation: Child) => Child} */
export function candidate(shown, active, activation) {
  const title = active
    ? `Version ${shown.version} beside the active version ${active.version}`
    : "No version is active";
  const action = shown.usable
    ? activation
    : h("span.quiet", "It was fitted on an earlier base model.");
  return h(
    "section.part.candidate",
    h("div.titled", h("h3", title), action),
    active && beside(shown, active),
  );
}
