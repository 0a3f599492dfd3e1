// Whom the next clip shows, and which domain scores it.

import { checkbox, component, field, h, textInput } from "../shared/dom.js";
import { useDomainChoice } from "../shared/domain-choice.js";
import { store } from "../store/state.js";

const ADVICE =
  "A clip counts toward a profile if it shows one living person. The sample stays out unless you " +
  "tick this.";

export const filingForm = component([], () => {
  const { filing } = store;
  const domainChoice = useDomainChoice(
    "Score with",
    () => filing.domain,
    (name) => (filing.domain = name),
  );
  return () => {
    const [subject, choice] = [filing.subject.trim(), domainChoice()];
    // These go on applying to later clips, so they must be seen even when the form is folded away.
    const summary = [
      subject ? ["Clips are filed under ", h("bdi", subject)] : "File it under a person",
      subject && filing.always && ", and count whomever they show",
      filing.domain ? `. Clips are scored with ${filing.domain}` : choice && ", or choose a domain",
    ];
    const input = textInput(filing.subject, (text) => (filing.subject = text));
    return h(
      "details.filing",
      h("summary", summary),
      h("div.fields", field("Subject", input, "Your own id for the person."), choice),
      checkbox(
        "Count it even if it may show someone else",
        filing.always,
        (on) => (filing.always = on),
      ),
      h("p.aside", ADVICE),
    );
  };
});
