// Score: take a clip from a file, the sample or the camera, and show what the model made of it.

import { activity, warningNotices } from "../shared/activity.js";
import { request } from "../shared/api.js";
import { button, fill, h } from "../shared/dom.js";
import { chooser, sampleClip, takeDrops, VIDEOS } from "../shared/files.js";
import { predict } from "../shared/jobs.js";
import { camera, RECORDING_SECONDS } from "./camera.js";
import { contributions } from "./contributions.js";
import { player } from "./player.js";
import { scores } from "./scores.js";
import { transcript } from "./transcript.js";

export function scoreView() {
  const task = activity();
  const stage = h("div.stage");
  const heard = h("div");
  const warnings = h("div.warnings", { role: "status" });
  const impression = h("div");
  const why = h("div.why");
  const heading = h("h2", { tabIndex: -1 }, "First impression");
  const sources = h(
    "div.actions",
    chooser("Choose a video", { accept: VIDEOS, kind: "primary" }, ([file]) => score(file)),
    button("Use the sample", () => sampleClip().then(score, task.fail)),
    button(`Record ${RECORDING_SECONDS} seconds`, record),
  );
  const element = h(
    "div",
    h(
      "div.columns",
      h("div.clip", stage, sources, task.element, heard),
      h("div.impression", heading, warnings, impression),
    ),
    why,
  );
  let onStage = null;

  /** Puts a player or the camera on the stage, or else the invitation, and clears the results. */
  function present(next = null) {
    task.clear();
    onStage?.close();
    onStage = next;
    fill(stage, next?.element ?? invitation());
    fill(impression, scores(null));
    [heard, warnings, why].forEach((part) => fill(part));
  }

  async function score(file) {
    const playing = player(file);
    present(playing);
    const include = "alignment,contributions";
    const prediction = await task.run((control) => predict(file, { include, ...control }));
    if (!prediction) return;
    playing.annotate(prediction);
    fill(warnings, warningNotices(prediction.warnings));
    fill(impression, scores(prediction));
    fill(heard, transcript(prediction, playing));
    fill(why, contributions(prediction), receipt(prediction));
    heading.focus({ preventScroll: true });
    heading.parentElement.scrollIntoView({ block: "nearest" });
  }

  function record() {
    const onProblem = (problem) => {
      present();
      task.fail(problem);
    };
    present(camera({ onClip: score, onCancel: () => present(), onProblem }));
  }

  function receipt({ id, model }) {
    const erase = () => request("DELETE", `v1/predictions/${id}`).then(() => present(), task.fail);
    return h(
      "p.receipt",
      `Scored by ${model.id} on ${model.runtime}. The service has deleted the video. `,
      button("Delete the result too", erase, "link"),
    );
  }

  takeDrops(element, ([file]) => score(file));
  present();
  return { element, leave: () => onStage?.live && present() };
}

function invitation() {
  return h(
    "div.screen.invitation",
    h("span.face-box"),
    h("p.lead", "Drop a video here"),
    h("p", "One person, facing the camera and speaking English. About 15 seconds is enough."),
  );
}
