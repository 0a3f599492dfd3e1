// What the service made of a clip besides its scores: who was scored and when, and their profile.

import { h } from "../shared/dom.js";
import { count, languageName, mean } from "../shared/format.js";
import { address } from "../store/address.js";
import { may } from "../store/state.js";
import { turnsInWords } from "./timeline.js";

/** @type {Record<string, string>} */
const CHOSEN = {
  only_face: "The only face in the clip.",
  living_face: "The one living face. The others are still pictures.",
  lips_match: "The person whose mouth moves with the sound.",
  speaks_longest: "The person who speaks for longest.",
  largest_face: "The largest face, since it couldn’t be told who speaks.",
};

/** @param {Prediction} prediction */
function scored({ speaker, modalities, alignment }) {
  if (!speaker)
    return modalities?.face.used ? "Not recorded." : "The voice, since no face was found.";
  const across = mean(alignment?.faces.map(({ box }) => (box[0] + box[2]) / 2) ?? []) ?? 0.5;
  const side =
    Math.abs(across - 0.5) > 0.1 && `, and theirs is on the ${across < 0.5 ? "left" : "right"}`;
  return [
    CHOSEN[speaker.reason],
    speaker.faces > 1 && [` ${count(speaker.faces, "face")} were seen`, side, "."],
  ];
}

/** @param {Prediction} prediction */
function spoken({ language, modalities, speaker }) {
  const delay = speaker?.sound_delay;
  const offset = delay && `${Math.abs(delay).toFixed(1)} s ${delay > 0 ? "late" : "early"}`;
  const unknown = modalities?.voice.used ? "Not known." : "No speech of theirs was heard.";
  return [
    language ? languageName(language) : unknown,
    offset ? `. The sound is ${offset}, and the times here follow the picture.` : null,
  ];
}

/** @param {Prediction} prediction */
function profile({ subject, in_profile: counts, profile_reason: reason }) {
  if (!subject) return "It counts toward none, since no subject was named.";
  const name = h("bdi", subject);
  return [
    counts ? "It counts toward the profile of " : "It stays out of the profile of ",
    may("read") ? h("a", { href: address("subjects", subject) }, name) : name,
    ". ",
    reason?.message,
  ];
}

/** @param {Prediction} prediction @param {Playback} playback */
export function facts(prediction, playback) {
  const knowsTurns = prediction.speaker?.turns ?? prediction.alignment;
  const rows = Object.entries({
    Scored: scored(prediction),
    When: knowsTurns && turnsInWords(prediction, playback),
    Language: spoken(prediction),
    Profile: profile(prediction),
  });
  const items = rows.map(([name, text]) => text && [h("dt", name), h("dd", text)]);
  return h("dl.facts", items);
}
