// The page of a jprof log or of one segment of a split. Its listings are already in the markup.

import "../shared/base.css";
import "../profile/listing.css";
import { Explorer } from "../profile/explorer";
import { FrameKind, Scope, Stacks, type StacksFacts, readStacks } from "../profile/stacks";
import { Columns } from "../shared/columns";

const SERIES = 7;

/** A function has the same colour wherever it appears. */
function colorOf({ stacks }: Scope, node: number): string {
  const isNamed = stacks.frameOf(node).kind === FrameKind.Function;
  return isNamed ? `--series-${stacks.data.nodeFrames[node] % SERIES}` : "--series-rest";
}

async function mount(holder: HTMLElement): Promise<void> {
  holder.ariaBusy = "true";
  const stacks = new Stacks(
    readStacks(await Columns.load<StacksFacts>(holder.dataset.stacks ?? "")),
  );
  holder.append(new Explorer(new Scope(stacks, stacks.samples), { colorOf, pageRows: 10 }).element);
  holder.ariaBusy = null;
}

document.querySelectorAll<HTMLElement>("[data-stacks]").forEach((holder) => void mount(holder));
