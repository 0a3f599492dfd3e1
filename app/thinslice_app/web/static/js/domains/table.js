// A label table: how the service reads it, its questions, and the user's answers.

import { watch } from "../../vendor/vue.js";
import {
  button,
  checkbox,
  component,
  field,
  h,
  notices,
  REVEALED,
  select,
  table,
  textInput,
} from "../shared/dom.js";
import { chooser, TABLES } from "../shared/files.js";
import { count, figure } from "../shared/format.js";
import { marked } from "../shared/problems.js";
import { newTask, taskStatus } from "../shared/tasks.js";
import { ofTrait } from "../shared/traits.js";
import { traitsOf } from "./draft.js";
import { preview, tableFields } from "./saving.js";

/** @typedef {import("./draft.js").Table} Table */

const FIRST_VIDEOS = 5;
const FIRST_FAULTS = 3; // Of each kind.
const ABOUT =
  "CSV, TSV, XLSX or JSON, as your survey tool wrote it. You see how it is read before any clip " +
  "is uploaded, and nothing is stored until you fit.";
const SCALE_FROM = {
  given: "as you said",
  heading: "as its headings say",
  remembered: "like the domain’s earlier labels",
  default: "since nothing says otherwise",
  instrument: "as the questionnaire has it",
  words: "by the answers’ words",
};

/**
 * A mended file keeps the scale and the columns that were chosen for the one before.
 * @param {Draft} draft
 * @param {File} file
 */
export function chooseTable(draft, file) {
  draft.table = { scale: "", columns: {}, ...draft.table, file, preview: null };
}

/** @param {Table} chosen @param {Api["Fault"]} fault */
function faultItem(chosen, { row, column, message, question, answers }) {
  const place = [row && `Row ${row}`, column && `${row ? "c" : "C"}olumn ${column}`].filter(
    Boolean,
  );
  /** @param {Api["Answer"]} answer */
  function give({ columns, scale }) {
    chosen.columns = { ...chosen.columns, ...columns };
    chosen.scale = scale ?? chosen.scale;
  }
  const buttons = answers.map((answer) => button(answer.text, () => give(answer)));
  return h(
    "li",
    place.length > 0 && h("b", h("bdi", place.join(", ")), ": "),
    marked(question ?? message),
    buttons.length > 0 && h("div.actions", buttons),
  );
}

/**
 * Many cells outside the scale have one cause, so they become one question.
 * @param {Api["Fault"][]} faults
 * @returns {Api["Fault"][]}
 */
function withOneScaleQuestion(faults) {
  const outside = faults.filter(({ code }) => code === "outside_scale");
  if (outside.length <= FIRST_FAULTS) return faults;
  const { row, column } = outside[0];
  const message =
    `${outside.length} ratings are outside the scale, the first in row ${row}, column ${column}. ` +
    "Which scale did the raters use? You can also type it below.";
  const answers = outside.flatMap((each) => each.answers);
  return [{ message, answers }, ...faults.filter(({ code }) => code !== "outside_scale")];
}

/**
 * Questions come first. Of faults that repeat, only the first few are spelled out.
 * @param {Table} chosen
 * @param {Api["Fault"][]} faults
 */
function faultList(chosen, faults) {
  const questions = faults.filter(({ answers }) => answers.length);
  const others = faults.filter(({ answers }) => !answers.length);
  const kinds = [...new Set(others.map(({ code }) => code))].map((kind) => {
    const all = others.filter(({ code }) => code === kind);
    const more =
      all.length > FIRST_FAULTS && h("li", `And ${all.length - FIRST_FAULTS} more like these.`);
    return [all.slice(0, FIRST_FAULTS).map((each) => faultItem(chosen, each)), more];
  });
  return h(
    "div.notice.faults",
    { ...REVEALED, role: "alert", class: { bad: others.length > 0 } },
    h(
      "p",
      others.length
        ? "The label table can’t be used yet."
        : "The label table needs an answer from you.",
    ),
    h(
      "ul",
      questions.map((each) => faultItem(chosen, each)),
      kinds,
    ),
  );
}

/** @type {(chosen: Table, use: Api["ColumnUse"], targets: string[], traits: Trait[]) => Child[]} */
function columnRow(chosen, use, targets, traits) {
  const { heading, reversed, scale, video } = use;
  const target = use.becomes ?? "ignore";
  const isRating = traits.some(({ id }) => id === target) || /^(tipi|bfi10)_\d/.test(target);
  /** @param {string} value */
  const map = (value) => (chosen.columns = { ...chosen.columns, [heading]: value });
  /** @param {boolean} on */
  const reverse = (on) =>
    map([target, on && "reversed", scale, video && `of ${video}`].filter(Boolean).join(" "));
  const options = [...new Set([...targets, target])].map((value) => [
    value,
    value === "ignore" ? "not read" : value.replaceAll("_", " "),
  ]);
  const remarks = [video, use.rater && `rater ${use.rater}`, scale && `from ${scale}`, use.note];
  return [
    [h("bdi", heading), h("small", h("bdi", use.other_headings.join(", ")))],
    h("bdi.quiet", use.examples.join(", ")),
    [
      h(
        "div.actions",
        select(options, target, map, { "aria-label": `Read ${heading} as` }),
        isRating &&
          checkbox("reverse-coded", reversed, reverse, {
            "aria-label": `${heading} is reverse-coded`,
          }),
      ),
      h("small", marked(remarks.filter(Boolean).join(", "))),
    ],
  ];
}

/** @type {(layout: Api["TableLayout"], videos: Api["DomainVideo"][], traits: Trait[]) => Child} */
function outcome(layout, videos, traits) {
  const sentences = [
    `It has ${count(layout.rows, "row")} for ${count(layout.videos, "video")}`,
    layout.raters > 1 ? `, by ${layout.raters} raters. ` : ". ",
    layout.instrument && `It holds the items of the ${layout.instrument}. `,
    layout.scale &&
      layout.scale_from &&
      `Its scale is taken as ${layout.scale}, ${SCALE_FROM[layout.scale_from]}. `,
    videos.length > FIRST_VIDEOS ? "These are its first labels" : "These are its labels",
    ", from 0 to 1.",
  ];
  const rows = videos
    .slice(0, FIRST_VIDEOS)
    .map(({ filename, labels, subject }) => [
      [h("bdi", filename), subject && h("small", h("bdi", subject))],
      ...traits.map(({ id }) => figure(ofTrait(labels, id))),
    ]);
  return [
    h("p", sentences),
    table("read-labels.stacked", ["Video", ...traits.map(({ name }) => name)], rows),
  ];
}

/** @param {Api["LabelPreview"] | null} reply */
const usesOf = (reply) => [...(reply?.table?.columns ?? []), ...(reply?.table?.trait_names ?? [])];

/** @type {(props: {draft: Draft}) => Child} */
export const labelTable = component(["draft"], ({ draft }) => {
  const task = newTask();

  /** @param {Table} chosen @param {Control} control */
  async function read(chosen, { report, signal }) {
    if (!chosen.preview) report("Reading the table");
    let reply = await preview(draft, signal);
    if (!chosen.preview && reply.problems.length && Object.keys(chosen.columns).length) {
      // The choices were made for an earlier file, and may name headings that this one lacks.
      const headings = usesOf(await preview(draft, signal, { columns: null })).map(
        (use) => use.heading,
      );
      const kept = Object.entries(chosen.columns).filter(([heading]) => headings.includes(heading));
      chosen.columns = Object.fromEntries(kept);
      reply = await preview(draft, signal);
    }
    chosen.preview = reply;
  }

  watch(
    [() => draft.table, () => JSON.stringify([tableFields(draft), [...draft.files.keys()]])],
    ([chosen], before, onCleanup) => {
      // What the last save was refused for may have been mended.
      if (before.length && draft.task.problem?.code === "invalid_labels") draft.task.clear();
      const timer = chosen && setTimeout(() => task.run((control) => read(chosen, control)), 250);
      onCleanup(() => {
        clearTimeout(timer ?? undefined);
        task.clear();
      });
    },
    { immediate: true },
  );

  /** @param {Table} chosen */
  function details(chosen) {
    const [reply, traits] = [chosen.preview, traitsOf(draft)];
    const scale = textInput(chosen.scale, (text) => (chosen.scale = text), {
      placeholder: "such as 1-5",
      onKeydown: (/** @type {KeyboardEvent} */ event) =>
        event.key === "Enter" && event.preventDefault(),
    });
    const rows = usesOf(reply).map((use) => columnRow(chosen, use, reply?.targets ?? [], traits));
    const hasChoices = Object.keys(chosen.columns).length > 0;
    return [
      taskStatus(task),
      reply && reply.problems.length > 0 && faultList(chosen, withOneScaleQuestion(reply.problems)),
      h(
        "div.fields",
        field("Scale", scale),
        hasChoices && button("Undo my choices of columns", () => (chosen.columns = {}), "link"),
      ),
      rows.length > 0 &&
        h("div.mapping", table("stacked", ["Column", "First cells", "Read as"], rows)),
      notices(reply?.table?.notes.map(marked) ?? []),
      reply?.table && !reply.problems.length && outcome(reply.table, reply.videos, traits),
    ];
  }

  return () =>
    h(
      "fieldset.table-part",
      h("legend", "Label table (optional)"),
      h("p.aside", ABOUT),
      h(
        "div.actions",
        chooser("Choose a table", { accept: TABLES }, ([file]) => chooseTable(draft, file)),
        draft.table && [
          h("bdi", draft.table.file.name),
          button("Remove the table", () => (draft.table = null), "link"),
        ],
      ),
      draft.table && details(draft.table),
    );
});
