// The colour of each kind of step and of tool, as a property of the style sheets. A step has the
// colour of the tool that does its work, and so has a phase that is all of one tool.

export const REST = "--series-rest";

const COLORS: Record<string, string> = {
  compile: "--series-0",
  compiler: "--series-0",
  driver: "--series-6",
  assembler: "--series-5",
  link: "--series-1",
  linker: "--series-1",
  archive: "--series-3",
  archiver: "--series-3",
  generate: "--series-2",
  script: "--series-2",
  configure: "--series-4",
  test: "--series-5",
  wrapper: "--series-7",
  "build tool": "--series-8",
  span: "--series-9",
};

export const kindProperty = (kind: string) => COLORS[kind] ?? REST;
export const kindColor = (kind: string) => `var(${kindProperty(kind)})`;

const PHASES = new Map([
  ["preprocess", "--series-6"],
  ["parse", COLORS.compiler],
  ["templates", "--series-4"],
  ["optimize", "--series-2"],
  ["codegen", "--series-8"],
  ["assemble", COLORS.assembler],
  ["link", COLORS.linker],
  ["archive", COLORS.archiver],
  ["start-up", "--series-7"],
  ["garbage-collection", "--series-9"],
  ["unattributed", REST],
  ["other", REST],
]);

/** A built-in phase has one colour in every report. Those of a split file take the spare ones. */
export function phaseProperties(names: string[]): string[] {
  const taken = names.map((name) => PHASES.get(name));
  const spare = [...new Set(PHASES.values())].filter((color) => !taken.includes(color));
  return taken.map((color) => color ?? spare.shift() ?? REST);
}
