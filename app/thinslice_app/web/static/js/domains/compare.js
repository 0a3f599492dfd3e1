// One clip, scored by the base model and by the domain, side by side.

import { activity, warningNotices } from "../shared/activity.js";
import { button, fill, h, table } from "../shared/dom.js";
import { chooser, sampleClip, takeDrops, VIDEOS } from "../shared/files.js";
import { ordinal, signed } from "../shared/format.js";
import { predict } from "../shared/jobs.js";
import { interval, ruler, TRAITS } from "../shared/traits.js";

function cell(value) {
  const detail = h(
    "small",
    h("span", interval(value)),
    " ",
    h("span", `${ordinal(value.percentile)} percentile`),
  );
  return [h("div.figures", h("b.value", value.score.toFixed(2)), " ", detail), ruler(value)];
}

function sideBySide(base, adapted) {
  const rows = TRAITS.map(({ id, name }) => {
    const [before, after] = [base.traits[id], adapted.traits[id]];
    return [name, cell(before), cell(after), signed(after.score - before.score, 2)];
  });
  const { domain, version } = adapted.model;
  return table(
    "comparison",
    ["Trait", "Base model", `${domain}, version ${version}`, "Change"],
    rows,
  );
}

export function comparison(domain) {
  const task = activity();
  const result = h("div");
  const element = h(
    "section.part",
    h(
      "div.titled",
      h("h3", "Compare with the base model"),
      h(
        "div.actions",
        chooser("Choose a video", { accept: VIDEOS }, ([file]) => compare(file)),
        button("Use the sample", () => sampleClip().then(compare, task.fail)),
      ),
    ),
    task.element,
    result,
  );
  let shownVersion = null;

  async function compare(file) {
    fill(result);
    const both = await task.run(async ({ report, signal }) => {
      const step = (who) => (text, share) => report(`${who}: ${text.toLowerCase()}`, share);
      const base = await predict(file, { report: step("Base model"), signal });
      return [base, await predict(file, { domain, report: step(domain), signal })];
    });
    if (!both) return;
    shownVersion = both[1].model.version;
    fill(
      result,
      h(
        "p.aside",
        h("bdi", file.name),
        ". The domain’s percentiles follow its own clips and labels.",
      ),
      warningNotices(both[1].warnings),
      sideBySide(...both),
    );
    result.scrollIntoView({ block: "nearest" });
  }

  /** Clears a comparison that was made with any other version. */
  function expect(version) {
    if (version !== shownVersion)
      fill(result, h("p.aside", "Drop a video here to score it both ways."));
  }

  takeDrops(element, ([file]) => compare(file));
  return { element, expect };
}
