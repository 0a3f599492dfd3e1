// Choosing between the base model and a domain.

import { watchEffect } from "../../vendor/vue.js";
import { say } from "../store/address.js";
import { useDomains } from "../store/replies.js";
import { field, select } from "./dom.js";

/**
 * Gives the function that draws the choice. A chosen domain that was deleted is dropped, with a
 * word.
 * @param {string} label
 * @param {() => string} chosen Its name, or "" for the base model.
 * @param {(name: string) => void} choose
 */
export function useDomainChoice(label, chosen, choose) {
  const domains = useDomains();
  watchEffect(() => {
    const name = chosen();
    if (!name || !domains.data || domains.data.some((each) => each.name === name)) return;
    choose("");
    say(`The domain ${name} no longer exists, so this is the base model.`);
  });
  return () => {
    const offered = domains.data?.filter(
      ({ name, state }) => state === "ready" || name === chosen(),
    );
    if (!offered?.length) return null;
    const options = [["", "The base model"], ...offered.map(({ name }) => [name])];
    return field(label, select(options, chosen(), choose));
  };
}
