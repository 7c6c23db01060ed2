// Says what the trace has and this page, to stay small, has not.

import { type Child, element } from "../shared/dom";
import type { Build, Omission } from "./data/build";

function line({ what, command }: Omission): HTMLElement {
  const how = command ? [". To get them: ", element("code", {}, command)] : ["."];
  return element("li", {}, what[0].toUpperCase() + what.slice(1), ...how);
}

/** Of the parts that a view draws; with none, of all. Folded, it takes one line. */
export function omissionsNotice(build: Build, parts?: string[], isFolded = false): Child {
  const omissions = build.omissions.filter(({ part }) => !parts || parts.includes(part));
  if (!omissions.length) return undefined;
  const made = element(
    "details",
    { class: "notice omissions" },
    element("summary", {}, "To stay small, this page leaves out some detail"),
    element("ul", {}, ...omissions.map(line)),
  );
  made.open = !isFolded;
  return made;
}
