// The five traits with their intervals and percentiles.

import { h } from "../shared/dom.js";
import { ordinal } from "../shared/format.js";
import { interval, inWords, ruler, TRAITS } from "../shared/traits.js";

function row(trait, value) {
  const figures = value && [
    h("span.range", h("span.unseen", "90% interval "), interval(value)),
    h("b.value", value.score.toFixed(2)),
  ];
  const words = value
    ? [
        h("span", inWords(trait, value.percentile)),
        h("span", `${ordinal(value.percentile)} percentile`),
      ]
    : [h("span", trait.low), h("span", trait.high)];
  return h("li", h("div.figures", h("h3", trait.name), figures), ruler(value), h("p.words", words));
}

/** With no prediction, the empty rulers and what their ends mean. */
export function scores(prediction) {
  return [
    h(
      "ul.traits",
      TRAITS.map((trait) => row(trait, prediction?.traits[trait.id])),
    ),
    h(
      "p.aside",
      "Scores run from 0 to 1. The raised slices are a 90% interval for what raters would say. " +
        "Percentiles compare with the people the model was trained on.",
    ),
  ];
}
