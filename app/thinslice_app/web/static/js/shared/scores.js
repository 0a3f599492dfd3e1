// Each trait's score, with its interval and percentile.

import { h } from "./dom.js";
import { ordinal } from "./format.js";
import { interval, inWords, ofTrait, ruler, traitsWith } from "./traits.js";

/** @param {Api["Trait"]} value */
function rank({ percentile, percentile_low: low, percentile_high: high }) {
  return `${ordinal(percentile)} percentile (${low}–${high})`;
}

/** @param {Trait} trait @param {Api["Trait"] | null} value */
function row(trait, value) {
  const figures = value && [
    h("span.range", h("span.unseen", "90% interval "), interval(value)),
    h("b.value", value.score.toFixed(2)),
  ];
  const words = value ? [inWords(trait, value), rank(value)] : [trait.low, trait.high];
  return h(
    "li",
    h("div.figures", h("h3", h("bdi", trait.name)), figures),
    ruler(value),
    h("p.words", h("span", words[0]), h("span", words[1])),
  );
}

/**
 * With nothing scored, it draws the empty rulers and what their ends mean.
 * @param {Prediction | Api["Subject"] | null | undefined} scored
 */
export function scores(scored) {
  const values = scored?.traits;
  const others = scored?.model.domain ? "the domain’s clips" : "the model’s training clips";
  const rows = traitsWith(Object.keys(values ?? {})).map((trait) =>
    row(trait, ofTrait(values, trait.id)),
  );
  return [
    h("ul.traits", rows),
    h(
      "p.aside",
      "Scores run from 0 to 1. The raised slices are a 90% interval for what raters would say. " +
        `Percentiles compare with ${others}, and those in brackets are the interval’s ends.`,
    ),
  ];
}
