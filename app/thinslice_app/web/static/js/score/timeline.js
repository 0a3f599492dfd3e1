// Who speaks when, and what was left out: as lanes under the player, and in words.

import { button, component, h } from "../shared/dom.js";
import { clock } from "../shared/format.js";
import { LONGEST_STEP } from "./faces.js";

const PAUSE_SECONDS = 1.5; // In words, stretches with a shorter pause between them are one.
const SHORTEST_ABSENCE = 0.5;
const MOST_NAMED = 6;

/**
 * Joins those that are at most `gap` seconds apart.
 * @param {Span[]} spans
 * @param {number} gap
 */
function merged(spans, gap) {
  /** @type {Span[]} */
  const joined = [];
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    const last = joined.at(-1);
    if (last && start - last.end <= gap) last.end = Math.max(last.end, end);
    else joined.push({ start, end });
  }
  return joined;
}

/**
 * Where the face is not seen. That is unknown once the boxes have expired, and before release 0.3.
 * @param {Prediction} prediction
 */
function absences({ alignment, speaker, duration }) {
  if (!alignment || !speaker?.turns) return [];
  const sightings = alignment.faces.map(({ time }) => ({ start: time, end: time }));
  const seen = merged(sightings, LONGEST_STEP);
  const starts = [0, ...seen.map(({ end }) => end)];
  return starts
    .map((start, index) => ({ start, end: seen[index]?.start ?? duration ?? start }))
    .filter(({ start, end }) => end - start >= SHORTEST_ABSENCE);
}

/** @param {Prediction} prediction */
function stretchesOf(prediction) {
  const { speaker, alignment } = prediction;
  return {
    own: speaker?.turns ?? merged(alignment?.words ?? [], 0.3),
    others: speaker?.other_turns ?? [],
    unseen: absences(prediction),
  };
}

/** @type {(props: {playback: Playback, length: number}) => Child} */
const scrubber = component(["playback", "length"], (props) => () => {
  const { time, seek } = props.playback;
  return h("input", {
    type: "range",
    min: 0,
    max: props.length,
    step: 0.1,
    value: time,
    "aria-label": "Position",
    "aria-valuetext": clock(time),
    onInput: (/** @type {InputChange} */ { target }) => seek?.(target.valueAsNumber),
  });
});

/** @param {Prediction} prediction @param {Playback} playback */
export function timeline(prediction, playback) {
  const { own, others, unseen } = stretchesOf(prediction);
  const length = prediction.duration || 1;
  const lanes = [
    { kind: "own", name: "Scored person", spans: own },
    { kind: "others", name: "Other voices", spans: others },
    { kind: "left-out", name: "Left out", spans: merged([...others, ...unseen], 0) },
  ];
  const marks = lanes.map(({ kind, spans }) => {
    const each = spans.map(({ start, end }) =>
      h("i", { style: { "--start": start, "--end": end } }),
    );
    return h("div.marks", { class: kind }, each);
  });
  const names = lanes.map(({ name }) => h("span", name));
  return h(
    "div.timeline",
    { role: "group", "aria-label": "Who speaks when", style: { "--length": length } },
    h("div.lane-names", { "aria-hidden": true }, names),
    h("div.lane-marks", marks, playback.seek && scrubber({ playback, length })),
  );
}

/**
 * What the lanes show, in sentences whose times lead to those moments.
 * @param {Prediction} prediction
 * @param {Playback} playback
 */
export function turnsInWords(prediction, { seek }) {
  /** @type {(spans: Span[], before: string, after?: string) => Child} */
  function sentence(spans, before, after = ".") {
    const all = merged(spans, PAUSE_SECONDS);
    const times = all.slice(0, MOST_NAMED).map(({ start, end }, index) => {
      const text = `${clock(start)}–${clock(Math.max(Math.round(end), start + 1))}`;
      return [index > 0 && ", ", seek ? button(text, () => seek(start), "link.repeats") : text];
    });
    const more = all.length > MOST_NAMED && ` and ${all.length - MOST_NAMED} more`;
    return all.length > 0 && [before, " ", times, more, after, " "];
  }
  const { own, others, unseen } = stretchesOf(prediction);
  const seen = others.filter((turn) => turn.on_screen);
  const offScreen = others.filter((turn) => !turn.on_screen);
  return [
    sentence(own, "The scored person speaks at") || "The scored person is not heard. ",
    sentence(seen, "Another person in the picture speaks at"),
    sentence(offScreen, "A voice that is not the face’s speaks at"),
    others.length > 0 && "That speech was left out. ",
    sentence(unseen, "The face is not seen at", ", so the picture there was left out."),
  ];
}
