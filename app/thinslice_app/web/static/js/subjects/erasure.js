// Erasing a person, after a question that lists all that will go.

import { get, path } from "../shared/api.js";
import { confirmLoss } from "../shared/dialog.js";
import { h } from "../shared/dom.js";
import { count, listed } from "../shared/format.js";
import { sendDeletion } from "../store/deletions.js";
import { forgetPerson } from "../store/forget.js";

/** @param {Api["AffectedDomain"]} domain */
function loss({ name, clips, versions, stops }) {
  const numbers = listed(versions.map(String));
  const parts = [
    ...clips,
    ...(versions.length ? [`${versions.length > 1 ? "versions" : "version"} ${numbers}`] : []),
  ];
  const outcome = stops
    ? h("b", "Too few clips are left, so it stops answering until you add more.")
    : versions.length > 0 && "It is fitted again without them.";
  return h("li", `In the domain ${name}: `, h("bdi", listed(parts)), ". ", outcome);
}

/** @param {string} subject @param {Control} control */
export async function erase(subject, { report, signal }) {
  /** @type {Api["ErasurePreview"]} */
  const { predictions, domains, files } = await get(
    path(["erasures:preview"], { subject }),
    signal,
  );
  const losses = [
    h("p", "These are deleted for good:"),
    h(
      "ul",
      h("li", "Their profile, if they have one."),
      predictions > 0 &&
        h(
          "li",
          `${count(predictions, "result")}, counting copies of their files that name nobody.`,
        ),
      domains.map(loss),
      h("li", "Their videos and recordings in this page, and their part in any open form."),
    ),
  ];
  if (!(await confirmLoss(`Erase ${subject}?`, losses, "Erase for good"))) return;
  report("Erasing");
  await sendDeletion(path(["subjects", subject]), {
    section: "subjects",
    what: "The person’s data",
    forgetAnyway: true, // If they were erased, a second try would find nobody to forget.
  });
  await forgetPerson({ subject, files, domains });
}
