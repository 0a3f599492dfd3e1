// Traits: their names, their plain words, and the ruler that draws a score.

import { h } from "./dom.js";
import { capitalised } from "./format.js";

/** @typedef {{id: string, name: string, low: string, high: string, own?: boolean}} Trait */

/** @type {Trait[]} */
export const BIG_FIVE = [
  { id: "openness", name: "Openness", low: "conventional", high: "curious" },
  { id: "conscientiousness", name: "Conscientiousness", low: "careless", high: "organised" },
  { id: "extraversion", name: "Extraversion", low: "reserved", high: "outgoing" },
  { id: "agreeableness", name: "Agreeableness", low: "critical", high: "warm" },
  { id: "neuroticism", name: "Neuroticism", low: "calm", high: "nervous" },
];
/** @type {Record<string, string>} */
const COMPARATIVES = { calm: "calmer", warm: "warmer" };

/** @param {string} id @returns {Trait} */
export function traitNamed(id) {
  const own = { id, name: capitalised(id), low: "low", high: "high", own: true };
  return BIG_FIVE.find((trait) => trait.id === id) ?? own;
}

/**
 * A domain's own traits, and then the Big Five.
 * @param {string[]} ids
 */
export const traitsWith = (ids) => [...ids.map(traitNamed).filter(({ own }) => own), ...BIG_FIVE];

/**
 * A trait's entry in a reply. A user may name a trait `constructor`, which every object inherits.
 * @template Value
 * @param {Record<string, Value> | null | undefined} values
 * @param {string} id
 */
export const ofTrait = (values, id) => (values && Object.hasOwn(values, id) ? values[id] : null);

/**
 * It says "than most" only where the whole interval lies on one side of the middle.
 * @param {Trait} trait
 * @param {Api["Trait"]} value
 */
export function inWords(trait, { percentile, percentile_low: low, percentile_high: high }) {
  const pole = percentile < 50 ? trait.low : trait.high;
  if (low > 50 || high < 50) {
    return `Seems ${trait.own ? `${pole}er` : (COMPARATIVES[pole] ?? `more ${pole}`)} than most`;
  }
  return Math.abs(percentile - 50) <= 15 ? "No clear lean" : `Leans ${pole}, but may be average`;
}

/** @param {Api["Trait"]} value */
export const interval = ({ low, high }) => `${low.toFixed(2)}–${high.toFixed(2)}`;

/**
 * Thin slices from 0 to 1. Those in the interval stand taller.
 * @param {Api["Trait"] | null} value
 */
export function ruler(value) {
  const SLICES = 60;
  const slices = Array.from({ length: SLICES + 1 }, (_, index) => {
    const at = index / SLICES;
    if (!value) return h("i");
    if (index === Math.round(value.score * SLICES)) return h("i.point");
    return h(value.low <= at && at <= value.high ? "i.within" : "i");
  });
  return h("div.ruler", { "aria-hidden": true }, slices);
}

/**
 * A bar that grows left or right from the middle.
 * @param {number} share From -1 to 1.
 */
export function signedBar(share) {
  const style = { "--size": Math.abs(share) };
  return h("span.signed-bar", { class: share < 0 ? "down" : "up", style });
}
