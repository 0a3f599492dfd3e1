// Score: take a clip from a file, the sample or the camera, and show what the model made of it.

import { computed, reactive, ref, watch } from "../../vendor/vue.js";
import { get, isActive, path } from "../shared/api.js";
import { confirmLoss } from "../shared/dialog.js";
import { button, component, h, notices, REVEALED } from "../shared/dom.js";
import { takesDrops } from "../shared/files.js";
import { AWAY, cancelJob, TOO_LATE } from "../shared/jobs.js";
import { failure, problemNotice, replyProblem } from "../shared/problems.js";
import { scores } from "../shared/scores.js";
import { newTask, progressBar, taskStatus } from "../shared/tasks.js";
import { isAt, redirect, say } from "../store/address.js";
import { sendDeletion } from "../store/deletions.js";
import { forgetResult } from "../store/forget.js";
import { useReply } from "../store/replies.js";
import { changed, may, store } from "../store/state.js";
import { isUnsaved, score } from "./clips.js";
import { contributions } from "./contributions.js";
import { facts } from "./facts.js";
import { filingForm } from "./filing.js";
import { player } from "./player.js";
import { recentResults } from "./recent.js";
import { recordings } from "./recordings.js";
import { absentVideo, invitation, useSources } from "./stage.js";
import { timeline } from "./timeline.js";
import { transcript } from "./transcript.js";
import { windows } from "./windows.js";

const include = "alignment,contributions,segments";
const SAMPLE =
  "The sample is a photo with a voice, so it gets a warning and stays out of profiles.";

export const scoreView = component([], () => {
  const task = newTask();
  const sources = useSources(task);
  const heading = ref(/** @type {HTMLElement | null} */ (null));
  /** @type {Playback} */
  const playback = reactive({ time: 0, length: 0, seek: null });
  const id = computed(() => store.route[1]);
  /** @type {Reply<Prediction | null>} */
  const reply = useReply(
    (signal) => (id.value ? get(path(["predictions", id.value], { include }), signal) : null),
    (found) => found && isActive(found),
  );
  const result = computed(() => (id.value && reply.data?.id === id.value ? reply.data : undefined));
  const scored = computed(() => (result.value?.traits ? result.value : undefined));
  const clip = computed(() =>
    id.value ? store.clips.findLast((each) => each.id === id.value) : store.staged,
  );

  watch(id, task.clear);
  watch(
    () => reply.problem?.code,
    (code) => code === "unknown_prediction" && forgetResult(id.value),
  );
  watch(() => scored.value?.id, revealScores, { flush: "post" });

  /**
   * On a narrow screen the scores lie below the video.
   * @param {string} [shown]
   */
  function revealScores(shown) {
    if (!shown || !heading.value) return;
    heading.value.focus({ preventScroll: true });
    const { top } = heading.value.getBoundingClientRect();
    if (top < 0 || top > innerHeight / 2) heading.value.scrollIntoView();
  }

  /** @param {Prediction} prediction */
  async function cancel(prediction) {
    const inTime = await task.run(({ report }) => {
      report("Cancelling");
      return cancelJob(prediction.id);
    });
    if (inTime === false) say(TOO_LATE);
    changed();
  }

  /** @param {Prediction} prediction */
  async function remove({ id, in_profile: counted }) {
    const text = [
      `Its scores and words are deleted for good${counted ? ", and leave the profile" : ""}.`,
      clip.value && isUnsaved(clip.value) && " The recording has not been saved, and goes too.",
    ];
    if (!(await confirmLoss("Delete the result?", text, "Delete for good"))) return;
    await task.run(async ({ report }) => {
      report("Deleting");
      await sendDeletion(path(["predictions", id]), { section: "score", what: "The result" });
      forgetResult(id);
      if (isAt("score", id)) redirect("score");
      changed();
    });
  }

  function stage() {
    const camera = sources.camera();
    if (camera) return camera;
    if (!clip.value)
      return result.value ? absentVideo(result.value, task) : !id.value && invitation();
    const { key, file } = clip.value;
    return player({ key, file, prediction: scored.value, playback });
  }

  /** How the clip on the stage is getting on, until it has scores. */
  function status() {
    const [prediction, local] = [result.value, clip.value];
    const again =
      local &&
      h(
        "p.again",
        button("Score it", () => score(local)),
      );
    if (!id.value) {
      return local && [taskStatus(local.task, { cancellable: true }), !local.task.running && again];
    }
    if (reply.problem)
      return reply.problem.passing ? progressBar({ text: AWAY }) : replyProblem(reply);
    if (!prediction) return progressBar({ text: "Loading" });
    if (isActive(prediction)) {
      const waiting = prediction.waiting_reason ?? "Waiting for a worker";
      const text = prediction.status === "running" ? "Watching and listening" : waiting;
      return !task.running && progressBar({ text }, may("predict") && (() => cancel(prediction)));
    }
    if (prediction.traits) return null;
    const wasRefused = [413, 422].includes(prediction.error?.status ?? 0);
    return h(
      "div",
      { key: id.value, ...REVEALED },
      problemNotice(failure(prediction)),
      !wasRefused && again,
    );
  }

  /** @param {Prediction} prediction */
  function receipt(prediction) {
    const { id, domain, version, runtime } = prediction.model;
    const adapted = domain ? `, with version ${version} of ${domain}` : "";
    return h(
      "p.receipt",
      id && prediction.traits && h("span", `Scored by ${id} on ${runtime}${adapted}.`),
      may("erase") && button("Delete the result", () => remove(prediction), "link"),
    );
  }

  return () => {
    const prediction = scored.value;
    const segments = prediction?.segments ?? [];
    const length = prediction?.duration ?? 0;
    const warnings = prediction?.warnings.map(({ message }) => message) ?? [];
    return h(
      "div",
      takesDrops(sources.take),
      h(
        "div.columns.scoring",
        h(
          "div.clip",
          h("div.stage", stage(), prediction && timeline(prediction, playback)),
          h("div", status(), taskStatus(task), recordings(clip.value)),
          may("predict") && [
            sources.buttons(),
            !clip.value && !id.value && h("p.aside.sample-note", SAMPLE),
            filingForm({}),
          ],
        ),
        h(
          "div.impression",
          h("h2", { ref: heading, tabindex: -1 }, "First impression"),
          h("div.warnings", { role: "status" }, notices(warnings)),
          scores(prediction),
        ),
        prediction &&
          h(
            "div.heard",
            facts(prediction, playback),
            transcript({ key: prediction.id, prediction, playback }),
          ),
      ),
      prediction && [
        segments.length > 1 && windows({ key: prediction.id, segments, length, playback }),
        contributions(prediction),
      ],
      result.value && receipt(result.value),
      recentResults({}),
    );
  };
});
