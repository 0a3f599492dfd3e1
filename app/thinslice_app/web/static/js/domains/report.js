// A version's report: what it does to the scores, how well, and what to do next.

import { h, notices, table, tag } from "../shared/dom.js";
import { count, figure, listed, percent, signed } from "../shared/format.js";
import { marked } from "../shared/problems.js";
import { BIG_FIVE, ofTrait, signedBar, traitNamed, traitsWith } from "../shared/traits.js";

/** @typedef {Api["Report"]} Report */

const VERDICTS = {
  learned: { text: "learned", kind: "on" },
  no_better_than_constant: { text: "not learned yet", kind: "bad" },
  unlabelled: { text: "too few labels", kind: "" },
};

/**
 * The base model doesn't score a domain's own trait, so that is set against a constant.
 * @param {NonNullable<Report["errors"]>} errors
 */
function errorChart(errors) {
  const traits = traitsWith(Object.keys(errors)).filter(
    ({ id }) => typeof ofTrait(errors, id)?.after === "number",
  );
  if (!traits.length) return null;
  const pairs = traits.map(({ id, own }) => {
    const error = ofTrait(errors, id);
    return [own ? error?.constant : error?.before, error?.after];
  });
  const scale = Math.max(0.1, ...pairs.flat().map((each) => each ?? 0));
  /** @param {string} kind @param {number | null | undefined} size */
  const bar = (kind, size) =>
    typeof size === "number" &&
    h(
      "span.bar",
      { class: kind },
      h("i", { style: { "--size": size / scale } }),
      h("span.unseen", `${kind} `),
      size.toFixed(3),
    );
  const rows = traits.map(({ name }, index) => {
    const [before, after] = pairs[index];
    return [name, [bar("before", before), bar("after", after)]];
  });
  const legend = [h("span.key.before", "Before"), " ", h("span.key.after", "After")];
  return h(
    "div",
    h("h4", "Error before and after"),
    h(
      "p.aside",
      "Mean distance from your labels, on people left out of the fit.",
      traits[0].own && " For your own traits, “before” gives everyone the mean label.",
    ),
    table("errors", ["Trait", legend], rows),
  );
}

/** @param {NonNullable<Report["moves"]>} moves */
function movesChart(moves) {
  const scale = Math.max(0.1, ...Object.values(moves).map(({ mean }) => Math.abs(mean)));
  const rows = BIG_FIVE.filter(({ id }) => moves[id]).map(({ id, name }) => [
    name,
    h("span.measure", h("span", signed(moves[id].mean, 2)), signedBar(moves[id].mean / scale)),
  ]);
  return h(
    "div",
    h("h4", "Which way the scores moved"),
    h("p.aside", "The mean change from the base model’s scores, over the domain’s clips."),
    table("moves", ["Trait", "Change"], rows),
  );
}

/**
 * What became of each trait that is the domain's own, or that has comparisons.
 * @param {Report} report
 */
function traitFindings({ own_traits: own, comparisons }) {
  const items = [...new Set([...Object.keys(own), ...Object.keys(comparisons)])].map((id) => {
    const [result, pairs] = [ofTrait(own, id), ofTrait(comparisons, id)];
    const summaries = new Set([result?.summary, pairs?.summary]);
    const text = [...summaries].filter(Boolean).join(" ");
    const verdict = result && VERDICTS[result.verdict];
    return h(
      "li",
      h("b", h("bdi", traitNamed(id).name)),
      verdict && tag(verdict.text, verdict.kind),
      h("p", marked(text)),
    );
  });
  return items.length > 0 && h("ul.results.trait-findings", items);
}

/**
 * Only what the version really took from others.
 * @param {Report} report
 */
function borrowing({ adapted, similarity, similarity_summary: summary }) {
  const used = adapted ? similarity.filter(({ weight }) => weight >= 0.005) : [];
  if (!used.length) return null;
  const rows = used
    .toSorted((a, b) => b.weight - a.weight)
    .map(({ source, kind, weight }) => [
      [source, tag(kind === "topic" ? "training clips" : "yours")],
      percent(weight),
    ]);
  return h(
    "details",
    h("summary", "What it borrowed from other clips"),
    h("p.aside", summary),
    table("similarity", ["Clips that were rated like yours", "Share"], rows),
  );
}

/** @param {Api["Agreement"]} agreement */
function raters({ raters, reliability, outlying_raters: outlying }) {
  const names = outlying.map(({ rater }) => rater);
  return [
    `The labels come from ${raters} raters. `,
    reliability !== null &&
      `The reliability of their means is ${figure(reliability)}, where 1 is full agreement and 0 is chance. `,
    names.length > 0 &&
      `Check the ratings of ${listed(names)}, which disagree with all the others.`,
  ];
}

/** @param {VersionDetail} detail */
export function report({ version, active, comparisons, report }) {
  const { used, labelled, people, set_aside: setAside } = report.clips;
  const facts = [
    count(used.length, "clip"),
    `${labelled} labelled`,
    count(people, "person", "people"),
    comparisons && count(comparisons, "comparison"),
  ];
  const summaries = Object.values(report.own_traits).map(({ summary }) => summary);
  const findings = [report.effect, report.ranking?.summary, report.holdout?.summary];
  return h(
    "section.part.report",
    h(
      "div.titled",
      h("h3", `Report on version ${version}`, active ? tag("active", "on") : tag("not active")),
      h("p.aside", facts.filter(Boolean).join(", ")),
    ),
    h("p.lead", marked(report.summary)),
    findings.map((each) => each && h("p.finding", marked(each))),
    report.agreement && h("p.finding", raters(report.agreement)),
    traitFindings(report),
    notices(report.notes.filter((note) => !summaries.includes(note)).map(marked)),
    notices(setAside.map(({ name, reason }) => [h("bdi", name), " was set aside. ", reason])),
    report.next_step && h("p.next-step", h("b", "Next step. "), marked(report.next_step)),
    h(
      "div.charts",
      report.errors && errorChart(report.errors),
      report.moves && movesChart(report.moves),
    ),
    borrowing(report),
  );
}
