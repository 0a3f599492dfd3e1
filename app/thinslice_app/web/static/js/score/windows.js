// Each window's scores along the clip: a lane for each trait, and a column for each window.

import { ref, watch } from "../../vendor/vue.js";
import { button, component, h } from "../shared/dom.js";
import { clock } from "../shared/format.js";
import { interval, traitsWith } from "../shared/traits.js";

/** @param {Span} span */
const times = ({ start, end }) => `${clock(start)} to ${clock(end)}`;

/** @param {Api["Trait"]} value */
function mark({ score, low, high }) {
  return h("span.lane", { style: { "--score": score, "--low": low, "--high": high } }, h("i"));
}

/**
 * @type {(props: {key: string, segments: Api["Segment"][], length: number, playback: Playback}) =>
 *   Child}
 */
export const windows = component(["segments", "length", "playback"], (props) => {
  const shown = ref(0);
  watch(
    () => props.segments.findLastIndex(({ start }) => start <= props.playback.time),
    (index) => (shown.value = Math.max(0, index)),
  );

  return () => {
    const { segments, length, playback } = props;
    const current = segments[shown.value];
    const traits = traitsWith(Object.keys(current.traits));
    const columns = segments.map((segment, index) => {
      const marks = traits.map(({ id }) => mark(segment.traits[id]));
      function choose() {
        shown.value = index;
        playback.seek?.(segment.start);
      }
      return button(marks, choose, "lanes.repeats", {
        "aria-label": times(segment),
        "aria-pressed": segment === current,
        style: { "--start": segment.start, "--end": segment.end },
      });
    });
    const names = traits.map(({ name }) => h("span", name));
    const readout = traits
      .map(({ id }) => current.traits[id])
      .map((value) => h("span", h("b", value.score.toFixed(2)), h("small", interval(value))));
    const about =
      `The clip was scored in ${segments.length} windows, each on its own. A line is a window’s ` +
      "score, and its band the interval. Choose a window to go to it.";
    return h(
      "section.margined",
      h(
        "div",
        h("h2", "Along the clip"),
        h("p.aside", about),
        h("p.aside", { role: "status" }, `The figures are for ${times(current)}.`),
      ),
      h(
        "div.windows",
        h("div.lanes.names", names),
        h("div.track", { style: { "--length": length } }, columns),
        h("div.lanes.readout", readout),
        h("p.axis", h("span", clock(0)), h("span", clock(length))),
      ),
    );
  };
});
