// The five traits: their names, their plain words, and the ruler that draws a score.

import { h } from "./dom.js";

export const TRAITS = [
  { id: "openness", name: "Openness", low: "conventional", high: "curious" },
  { id: "conscientiousness", name: "Conscientiousness", low: "careless", high: "organised" },
  { id: "extraversion", name: "Extraversion", low: "reserved", high: "outgoing" },
  { id: "agreeableness", name: "Agreeableness", low: "critical", high: "warm" },
  { id: "neuroticism", name: "Neuroticism", low: "calm", high: "nervous" },
];

export function inWords(trait, percentile) {
  const distance = Math.abs(percentile - 50);
  if (distance <= 10) return "Seems about average";
  const degree = distance <= 25 ? "a bit " : distance <= 40 ? "" : "much ";
  const pole = percentile < 50 ? trait.low : trait.high;
  const more = { calm: "calmer", warm: "warmer" }[pole] ?? `more ${pole}`;
  return `Seems ${degree}${more} than most`;
}

export const interval = ({ low, high }) => `${low.toFixed(2)}–${high.toFixed(2)}`;

/** Thin slices from 0 to 1. Those in the interval stand taller, and the score tallest. */
export function ruler(value) {
  const SLICES = 60;
  const slices = Array.from({ length: SLICES + 1 }, (_, index) => {
    const at = index / SLICES;
    if (!value) return h("i");
    if (index === Math.round(value.score * SLICES)) return h("i.point");
    return h(value.low <= at && at <= value.high ? "i.within" : "i");
  });
  return h("div.ruler", { ariaHidden: "true" }, slices);
}

/** A bar that grows left or right from the middle, by a share from -1 to 1. */
export function signedBar(share) {
  return h(`span.signed-bar.${share < 0 ? "down" : "up"}`, { "--size": Math.abs(share) });
}
