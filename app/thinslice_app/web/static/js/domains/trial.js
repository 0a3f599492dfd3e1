// One clip, scored by a version and by the active one or the base model, side by side.

import { shallowRef } from "../../vendor/vue.js";
import { get, path } from "../shared/api.js";
import { button, component, h, notices, REVEALED, table } from "../shared/dom.js";
import { checkUpload, chooser, sampleClip, takesDrops, VIDEOS } from "../shared/files.js";
import { ordinal, signed } from "../shared/format.js";
import { follow, succeeded, uploader } from "../shared/jobs.js";
import { newTask, taskStatus } from "../shared/tasks.js";
import { interval, ofTrait, ruler, traitsWith } from "../shared/traits.js";

/** @param {number | null | undefined} version */
const nameOf = (version) => (version ? `Version ${version}` : "Base model");

/** @param {Api["Trait"] | null} value */
function cell(value) {
  if (!value) return h("span.quiet", "Not scored");
  const detail = h(
    "small",
    h("span", interval(value)),
    " ",
    h("span", `${ordinal(value.percentile)} percentile`),
  );
  return [h("div.figures", h("b.value", value.score.toFixed(2)), " ", detail), ruler(value)];
}

/** @param {Prediction[]} both */
function sideBySide(both) {
  const ids = new Set(both.flatMap(({ traits }) => Object.keys(traits ?? {})));
  const rows = traitsWith([...ids]).map(({ id, name }) => {
    const [before, after] = both.map(({ traits }) => ofTrait(traits, id));
    return [
      name,
      cell(before),
      cell(after),
      before && after ? signed(after.score - before.score, 2) : "–",
    ];
  });
  const note =
    ". A version’s percentiles follow its own clips. Both results are listed under Score.";
  return h(
    "div",
    REVEALED,
    h("p.aside", h("bdi", both[1].filename), note),
    notices(both[1].warnings.map(({ message }) => message)),
    table(
      "comparison",
      ["Trait", ...both.map(({ model }) => nameOf(model.version)), "Change"],
      rows,
    ),
  );
}

/**
 * With no `rival` version, the rival is the base model.
 * @type {(props: {key: string, domain: string, version: number, rival: number | null}) => Child}
 */
export const trial = component(["domain", "version", "rival"], ({ domain, version, rival }) => {
  const task = newTask();
  const upload = uploader();
  const results = shallowRef(/** @type {Prediction[] | undefined} */ (undefined));

  /** @type {(video: File, version: number | null, control: Control) => Promise<Prediction>} */
  async function predict(video, version, outer) {
    /** @type {Control} */
    const control = {
      ...outer,
      report: (text, share) => outer.report(`${nameOf(version)}: ${text.toLowerCase()}`, share),
    };
    const { id } = await upload(
      path(["predictions"]),
      { video, version, domain: version && domain },
      control,
    );
    succeeded(await follow(id, control));
    return get(path(["predictions", id]), control.signal);
  }

  /** @param {File[]} files The sample is used if there is none. */
  async function compare([chosen]) {
    results.value = undefined;
    results.value = await task.run(async (control) => {
      const file = chosen ?? (await sampleClip());
      await checkUpload([file]);
      return [await predict(file, rival, control), await predict(file, version, control)];
    });
  }

  const about = `Drop a video here to score it with ${rival ? `version ${rival}` : "the base model"} and with version ${version}.`;
  return () =>
    h(
      "section.part",
      takesDrops(compare),
      h(
        "div.titled",
        h("h3", "Try it on a clip"),
        h(
          "div.actions",
          chooser("Choose a video", { accept: VIDEOS }, compare),
          button("Use the sample", () => compare([])),
        ),
      ),
      taskStatus(task, { cancellable: true }),
      results.value ? sideBySide(results.value) : h("p.aside", about),
    );
});
