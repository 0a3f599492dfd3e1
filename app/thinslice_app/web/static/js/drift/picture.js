// Recent clips beside a reference: their scores, their look and sound, languages and warnings.

import { h, table, tag } from "../shared/dom.js";
import { capitalised, figure, languageName, percent, signed } from "../shared/format.js";
import { BIG_FIVE } from "../shared/traits.js";

const MOST_SHARES = 6;
const FULL_DISTANCE = 3; // The bar is full at this many standard deviations.

/** @param {{drifted: boolean}} part */
const flag = ({ drifted }) => drifted && tag("drifted", "bad");

/** @param {Api["DriftComparison"]["scores"]} scores */
function scoreChart(scores) {
  const ends = Object.values(scores).flatMap((each) => [
    ...[-1, 1].map((side) => each.recent + side * each.recent_deviation),
    ...[-1, 1].map((side) => each.reference + side * each.reference_deviation),
  ]);
  const [low, high] = [
    Math.floor(Math.min(...ends) * 10) / 10,
    Math.ceil(Math.max(...ends) * 10) / 10,
  ];
  const range = high - low || 1;
  /** @type {(kind: string, middle: number, deviation: number) => Child} */
  function band(kind, middle, deviation) {
    const style = { "--middle": (middle - low) / range, "--spread": deviation / range };
    return h("span.band", { class: kind, style }, h("i"));
  }
  const rows = BIG_FIVE.map(({ id, name }) => {
    const shift = scores[id];
    const label = `From ${figure(shift.reference)} to ${figure(shift.recent)}`;
    const bands = h(
      "span",
      { role: "img", "aria-label": label, class: { drifted: shift.drifted } },
      band("before", shift.reference, shift.reference_deviation),
      band("after", shift.recent, shift.recent_deviation),
    );
    return [[name, flag(shift)], bands, signed(shift.recent - shift.reference, 2)];
  });
  const axis = h(
    "span.axis",
    [low, (low + high) / 2, high].map((each) => h("span", figure(each))),
  );
  return h(
    "div.wide",
    h("h3", "Scores"),
    h(
      "p.aside",
      "The base model’s mean score, with a band of one standard deviation on each side.",
    ),
    table("bands", ["Trait", axis, "Change"], rows),
  );
}

/** @type {(kind: string, size: number, text: string) => Child} */
function bar(kind, size, text) {
  return h("span.bar", { class: kind }, h("i", { style: { "--size": Math.min(size, 1) } }), text);
}

/** @param {Api["EmbeddingShift"]} shift */
function embeddingChart(shift) {
  const about =
    "How far apart the two sets are in all that the model sees and hears, beyond chance.";
  const distance = bar("after", shift.distance / FULL_DISTANCE, figure(shift.distance));
  return h(
    "div",
    h("h3", "Look and sound"),
    h("p.aside", about),
    table(
      "shares",
      ["", "Standard deviations"],
      [[["Distance", flag(shift)], h("span", { class: { drifted: shift.drifted } }, distance)]],
    ),
  );
}

/**
 * @type {(title: string, shifts: Api["ShareShift"][], nameOf: (code: string) => string) => Child}
 */
function shareChart(title, shifts, nameOf) {
  const change = (/** @type {Api["ShareShift"]} */ each) => Math.abs(each.recent - each.reference);
  const rows = shifts
    .toSorted((a, b) => Number(b.drifted) - Number(a.drifted) || change(b) - change(a))
    .slice(0, MOST_SHARES)
    .map((shift) => [
      [nameOf(shift.name), flag(shift)],
      h(
        "span",
        { class: { drifted: shift.drifted } },
        bar("before", shift.reference, percent(shift.reference)),
        bar("after", shift.recent, percent(shift.recent)),
      ),
    ]);
  return rows.length > 0 && h("div", h("h3", title), table("shares", ["", "Share of clips"], rows));
}

/** @param {Api["DriftComparison"]} comparison */
export function driftPicture({ scores, embedding, languages, warnings }) {
  return h(
    "div.charts",
    scoreChart(scores),
    embedding && embeddingChart(embedding),
    shareChart("Languages", languages, (code) =>
      code === "none" ? "No speech" : languageName(code),
    ),
    shareChart("Warnings", warnings, (code) => capitalised(code.replaceAll("_", " "))),
  );
}
