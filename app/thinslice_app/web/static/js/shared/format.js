// Numbers, times and names as people read them.

const ORDINALS = new Intl.PluralRules("en", { type: "ordinal" });
const LANGUAGES = new Intl.DisplayNames("en", { type: "language" });
/** @type {Record<string, string>} */
const ENDINGS = { one: "st", two: "nd", few: "rd", other: "th" };

/** @param {number} number */
export const ordinal = (number) => number + ENDINGS[ORDINALS.select(number)];

/** @param {number} number @param {string} one */
export const count = (number, one, many = `${one}s`) => `${number} ${number === 1 ? one : many}`;

/** @param {number} share */
export const percent = (share) => `${Math.round(share * 100)}%`;

/** @param {number} number @param {number} digits */
export function signed(number, digits) {
  const size = Math.abs(number).toFixed(digits);
  return Number(size) ? (number < 0 ? "−" : "+") + size : size;
}

/** @param {number} seconds */
export function clock(seconds) {
  const whole = Math.floor(seconds);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

/** @param {number} bytes */
export const megabytes = (bytes) =>
  `${(bytes / 1e6).toLocaleString("en", { maximumSignificantDigits: 4 })} MB`;

/** @param {string} text */
export const moment = (text) =>
  new Date(text).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {number | null | undefined} number */
export const figure = (number, digits = 2) => number?.toFixed(digits).replace("-", "−") ?? "–";

/**
 * Of those that are known.
 * @param {(number | null | undefined)[]} numbers
 */
export function mean(numbers) {
  const known = numbers.filter((each) => typeof each === "number");
  return known.length ? known.reduce((sum, each) => sum + each) / known.length : null;
}

/** @param {string[]} items */
export const listed = (items) => new Intl.ListFormat("en-GB").format(items);

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} code */
export const languageName = (code) => LANGUAGES.of(code) ?? code;
