// The labeller for pairs: two clips side by side, and which of them shows more of a trait.

import { computed, ref, shallowRef, watch } from "../../vendor/vue.js";
import { button, component, field, h, isNoCommand, select } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { traitNamed } from "../shared/traits.js";
import { subjectOf, traitsOf } from "./draft.js";
import { useFocusRequest } from "./focus.js";
import { screen, toggle } from "./screen.js";

/** @typedef {Api["SuggestedPair"]} Pair */

const KEYS = [
  ...[h("kbd", "←"), " and ", h("kbd", "→"), " choose, ", h("kbd", "↓"), " is a tie, "],
  ...[h("kbd", "Space"), " plays the other clip, ", h("kbd", "S"), " skips, and "],
  ...[h("kbd", "Backspace"), " takes back the last choice."],
];

/** @param {Pair} pair */
const keyOf = ({ left, right }) => JSON.stringify([left, right].sort());

/**
 * The service's suggestions come first. After them, the clips that were compared least are paired
 * at random, so that every clip takes part and neither side is favoured.
 * @param {Draft} draft
 * @param {DraftClip[]} clips
 * @param {string} trait
 * @param {Pair[]} skipped
 * @returns {Pair | undefined}
 */
function nextPair(draft, clips, trait, skipped) {
  const people = new Map(clips.map((clip) => [clip.name, subjectOf(draft, clip).trim()]));
  const shown = [...draft.comparisons, ...skipped].filter((each) => each.trait === trait);
  const done = new Set(shown.map(keyOf));
  /** @param {Pair} pair */
  function isOpen(pair) {
    const [one, other] = [people.get(pair.left), people.get(pair.right)];
    const areTwoPeople = one !== undefined && other !== undefined && (!one || one !== other);
    return areTwoPeople && pair.trait === trait && !done.has(keyOf(pair));
  }
  const suggested = draft.base?.pairs.find(isOpen);
  if (suggested) return suggested;

  const names = shown.flatMap(({ left, right }) => [left, right]);
  const order = clips
    .map(({ name, stored }) => {
      const uses = names.filter((each) => each === name).length + (stored?.comparisons ?? 0);
      return { name, rank: uses + Math.random() };
    })
    .sort((a, b) => a.rank - b.rank);
  for (const [index, first] of order.entries()) {
    for (const second of order.slice(index + 1)) {
      const [left, right] =
        Math.random() < 0.5 ? [first.name, second.name] : [second.name, first.name];
      if (isOpen({ left, right, trait })) return { left, right, trait };
    }
  }
}

/** @type {(props: {draft: Draft, clips: DraftClip[]}) => Child} */
export const pairLabeller = component(["draft", "clips"], (props) => {
  const { draft } = props;
  const element = ref(/** @type {HTMLElement | null} */ (null));
  const clips = computed(() =>
    props.clips.filter(({ file, stored }) => file || !stored?.set_aside),
  );
  const picked = ref(draft.comparisons.at(-1)?.trait ?? draft.base?.pairs[0]?.trait);
  const trait = computed(
    () => traitsOf(draft).find(({ id }) => id === picked.value) ?? traitsOf(draft)[0],
  );
  const pair = shallowRef(/** @type {Pair | undefined} */ (undefined));
  const videos = () => [...(element.value?.querySelectorAll("video") ?? [])];
  /** @type {Pair[]} */
  const skipped = [];

  function advance() {
    pair.value = nextPair(draft, clips.value, trait.value.id, skipped);
  }

  /** @param {"left" | "right" | null} side */
  function choose(side) {
    if (!pair.value) return;
    const { left, right, trait } = pair.value;
    draft.comparisons.push({ left, right, trait, winner: side ? pair.value[side] : "" });
    advance();
  }

  function skip() {
    if (pair.value) skipped.push(pair.value);
    advance();
  }

  function undo() {
    const index = draft.comparisons.findLastIndex((each) => each.trait === trait.value.id);
    if (index >= 0) [pair.value] = draft.comparisons.splice(index, 1);
  }

  function playOther() {
    const [left, right] = videos();
    toggle(left?.paused ? left : right);
  }

  /**
   * Only one is heard at a time.
   * @param {Event} event
   */
  function onPlay({ target }) {
    for (const video of videos()) if (video !== target) video.pause();
  }

  /** @type {Record<string, () => void>} */
  const commands = {
    ...{ ArrowLeft: () => choose("left"), ArrowRight: () => choose("right") },
    ...{ ArrowDown: () => choose(null), " ": playOther, s: skip, S: skip, Backspace: undo },
  };

  /**
   * A player's own keys, and Space on a button, keep their meaning.
   * @param {KeyboardEvent & {target: Element}} event
   */
  function onKeydown(event) {
    const { key, target } = event;
    if (!commands[key] || target.matches("video") || (key === " " && target !== element.value))
      return;
    if (!event.altKey && !event.metaKey && !event.ctrlKey) event.preventDefault();
    if (!isNoCommand(event)) commands[key]();
  }

  /** @param {"left" | "right"} which */
  function side(which) {
    const clip = clips.value.find(({ name }) => name === pair.value?.[which]);
    if (!clip || !pair.value) return null;
    const first = which === "left" && { autoplay: true, onEnded: () => toggle(videos()[1]) };
    return h(
      "figure",
      { key: which + keyOf(pair.value) },
      screen({ draft, clip, attributes: { onPlay, ...first } }),
      h("figcaption.aside", h("bdi", clip.name)),
    );
  }

  // The pair stays on show for as long as its trait and both of its clips do.
  watch(
    () => [trait.value.id, clips.value],
    () => {
      const { left, right, trait: asked } = pair.value ?? {};
      const present = clips.value.filter(({ name }) => name === left || name === right);
      if (asked !== trait.value.id || present.length < 2) advance();
    },
    { immediate: true },
  );
  useFocusRequest(draft, () => {
    element.value?.focus({ preventScroll: true });
    element.value?.scrollIntoView({ block: "nearest" });
  });

  return () => {
    const { id, own, high } = traitNamed(trait.value.id);
    const options = traitsOf(draft).map((each) => [each.id, each.name]);
    const made = draft.comparisons.filter((each) => each.trait === id).length;
    const question = own ? `Who is higher in “${id}”?` : `Who seems more ${high}?`;
    const tally = `${count(made, "pair")} compared for this trait. Aim for several with each clip.`;
    return [
      field(
        "Trait to compare",
        select(options, id, (value) => (picked.value = value)),
      ),
      h(
        "div.pairs",
        { ref: element, role: "group", "aria-label": "Pairs", tabindex: 0, onKeydown },
        h("h3", pair.value ? question : "No pair of different people is left to compare."),
        pair.value && [
          h("div.pair", side("left"), side("right")),
          h(
            "div.verdicts",
            button("The left one", () => choose("left")),
            button("About the same", () => choose(null)),
            button("The right one", () => choose("right")),
          ),
        ],
        h(
          "div.titled",
          h("p.aside", { role: "status" }, tally),
          h("span.actions", button("Take back", undo, "link"), button("Skip", skip, "link")),
        ),
        h("p.aside", KEYS),
      ),
    ];
  };
});
