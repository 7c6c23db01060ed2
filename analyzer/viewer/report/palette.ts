// The colour of each kind of step and of tool, as a property of the style sheets. A step has the
// colour of the tool that does its work.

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
  "build tool": "--series-stone",
  span: "--series-span",
};

export const kindProperty = (kind: string) => COLORS[kind] ?? "--series-rest";
export const kindColor = (kind: string) => `var(${kindProperty(kind)})`;
