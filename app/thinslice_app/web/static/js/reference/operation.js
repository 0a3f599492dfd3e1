// One operation: what it takes, what it answers, and a command that calls it.

import { h } from "../shared/dom.js";
import { fields, prose, shapeOf, typeOf } from "./schema.js";

export const sentenceCase = (title) => title[0].toUpperCase() + title.slice(1).toLowerCase();

function bodyOptions([kind, { schema }], resolve) {
  const { properties, required = [] } = resolve(schema);
  const isFile = (name) => (properties[name].items ?? properties[name]).format === "binary";
  if (kind === "multipart/form-data") {
    const names = required.length ? required : Object.keys(properties).filter(isFile);
    return names.map((name) => `-F ${name}=${isFile(name) ? "@FILE" : name.toUpperCase()}`);
  }
  const example = (name) =>
    ({ array: ["ID"], integer: 1 })[properties[name].type] ?? name.toUpperCase();
  return [
    `--json '${JSON.stringify(Object.fromEntries(required.map((name) => [name, example(name)])))}'`,
  ];
}

function curl({ method, path, requestBody }, resolve) {
  const body = Object.entries(requestBody?.content ?? {}).flatMap((entry) =>
    bodyOptions(entry, resolve),
  );
  const implied = method === (body.length ? "POST" : "GET");
  const url = new URL(`.${path.replace(/\{(\w+)\}/g, (_, name) => name.toUpperCase())}`, location);
  return ["curl", ...(implied ? [] : ["-X", method]), ...body, url].join(" ");
}

function replies(responses) {
  const row = ([status, { description, content = {} }]) => {
    const kinds = Object.entries(content).map(([kind, { schema }]) => [
      schema?.$ref ? typeOf(schema) : kind,
      " ",
    ]);
    return h(
      "div",
      h("dt", h("code", status)),
      h("dd", h("span.type", kinds), h("span", prose(description))),
    );
  };
  const all = Object.entries(responses);
  const errors = all.filter(([status]) => status >= 400);
  return [
    h("dl.fields", all.filter((each) => !errors.includes(each)).map(row)),
    errors.length > 0 &&
      h(
        "details",
        h("summary", `Errors: ${errors.map(([status]) => status).join(", ")}`),
        h("dl.fields", errors.map(row)),
      ),
  ];
}

export function operation(each, resolve) {
  const { operationId, summary, description, method, path, parameters, requestBody, responses } =
    each;
  return h(
    "section.entry",
    { id: operationId },
    h("h3", sentenceCase(summary)),
    h("p.route", h("b", method), " ", path ?? "to your endpoint"),
    description && h("p", prose(description)),
    path && h("pre", curl(each, resolve)),
    parameters && [h("h4", "Parameters"), fields(parameters)],
    Object.entries(requestBody?.content ?? {}).map(([kind, { schema }]) => [
      h("h4", `Body, as ${kind}`),
      shapeOf(resolve(schema)),
    ]),
    h("h4", "Replies"),
    replies(responses),
  );
}
