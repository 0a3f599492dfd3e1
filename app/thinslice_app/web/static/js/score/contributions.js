// What each modality added to each score, and which were missing.

import { h, table, tag } from "../shared/dom.js";
import { capitalised, signed } from "../shared/format.js";
import { BIG_FIVE, signedBar } from "../shared/traits.js";

const MODALITIES = /** @type {const} */ (["face", "scene", "voice", "words"]);
const SMALLEST_SCALE = 0.05; // A clip in which nothing mattered must not get long bars.

/** @param {Prediction} prediction */
export function contributions({ contributions: moved, modalities, model }) {
  const amounts = BIG_FIVE.map(({ id }) => MODALITIES.map((each) => moved?.[each]?.[id]));
  const scale = Math.max(SMALLEST_SCALE, ...amounts.flat().map((each) => Math.abs(each ?? 0)));
  const missing = MODALITIES.filter((id) => !modalities?.[id].used);

  /** @param {number | null | undefined} amount */
  function cell(amount) {
    if (typeof amount !== "number") return h("span.quiet", "–");
    return h("span.measure", h("span", signed(amount, 3)), signedBar(amount / scale));
  }

  const headings = MODALITIES.map((id) => [
    capitalised(id),
    missing.includes(id) && tag("missing"),
  ]);
  const rows = BIG_FIVE.map(({ name }, index) => [name, ...amounts[index].map(cell)]);
  return h(
    "section.margined",
    h(
      "div",
      h("h2", "What moved the scores"),
      h(
        "p.aside",
        "Face, voice and words each show what that part adds to everything else. Scene shows " +
          "what the surroundings add, with the face left out of the picture. The parts overlap, " +
          "so they don’t add up to the score.",
        model.domain && " They are the base model’s, before the domain’s adjustment.",
      ),
      h(
        "p.aside",
        missing.length
          ? `Missing from this clip: ${missing.join(", ")}. The intervals allow for that.`
          : "Nothing was missing from this clip.",
      ),
    ),
    table("contributions.stacked", ["Trait", ...headings], rows),
  );
}
