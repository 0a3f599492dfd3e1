// Each clip's labels against its scores, the most doubtful first.

import { ref } from "../../vendor/vue.js";
import { button, component, h, table, tag } from "../shared/dom.js";
import { count, figure } from "../shared/format.js";
import { ofTrait, traitsWith } from "../shared/traits.js";

const FIRST_CLIPS = 8;

/** @param {number | null} label @param {number | null} score */
function pair(label, score) {
  if (label === null || score === null)
    return h("span.quiet", `${figure(label)} / ${figure(score)}`);
  const gap = h("span.gap", { style: { "--label": label, "--score": score } }, h("i"));
  return [h("span", h("b", figure(label)), ` / ${figure(score)}`), gap];
}

/** @typedef {{label: string, act: (filename: string) => void}} Action */

/** @type {(props: {key: number, detail: VersionDetail, actions: Action[]}) => Child} */
export const clipFit = component(["detail", "actions"], (props) => {
  const showsAll = ref(false);
  return () => {
    const { videos, report, traits: own } = props.detail;
    const traits = traitsWith(own);
    // The report lists suspect clips first, and then the others by their worst trait.
    const measured = new Map(
      report.clip_errors.map((each, rank) => [each.name, { ...each, rank }]),
    );

    /** @param {Api["ScoredVideo"]} video */
    function row({ filename, subject, labels, scores, error, split, set_aside: setAside }) {
      const { after, suspect, worst_trait: worst } = measured.get(filename) ?? {};
      const actions = props.actions.map(({ label, act }) =>
        button(label, () => act(filename), "link", { "aria-label": `${label} ${filename}` }),
      );
      return [
        [
          h("bdi", filename),
          suspect && tag(`check ${worst ?? "its labels"}`, "bad"),
          split && tag("held out"),
          setAside && tag("set aside"),
          subject && h("small", h("bdi", subject)),
        ],
        ...traits.map(({ id }) =>
          pair(ofTrait(labels, id), ofTrait(after, id) ?? ofTrait(scores, id)),
        ),
        figure(error),
        h("span.actions", actions),
      ];
    }

    /** @param {Api["ScoredVideo"]} video */
    const rank = (video) =>
      video.set_aside ? -1 : (measured.get(video.filename)?.rank ?? videos.length);
    const sorted = videos.toSorted((a, b) => rank(a) - rank(b));
    const shown = showsAll.value ? sorted : sorted.slice(0, FIRST_CLIPS);
    const more = `Show ${count(sorted.length - shown.length, "more clip")}`;
    const headings = [
      "Clip",
      ...traits.map(({ name }) => name),
      "Error",
      h("span.unseen", "Actions"),
    ];
    return h(
      "section.part",
      h("h3", "Labels against scores"),
      h(
        "p.aside",
        "Each pair is your label, in bold, and then the score. ",
        measured.size > 0 &&
          "A labelled clip is scored by a fit that left its person out, so a long line may mean a wrong label.",
      ),
      table("fit.stacked", headings, shown.map(row)),
      shown.length < sorted.length &&
        h(
          "p.again",
          button(more, () => (showsAll.value = true)),
        ),
    );
  };
});
