import assert from "node:assert/strict";
import { test } from "node:test";
import * as format from "../../analyzer/viewer/shared/format";

test("durations change unit where rounding would overflow the smaller one", () => {
  assert.deepEqual([0.0004, 0.00996, 0.9996, 99.96, 125, 3599.7, -2].map(format.formatDuration), [
    "0.4 ms",
    "10 ms",
    "1.0 s",
    "1m 40s",
    "2m 05s",
    "1h 00m",
    "-2.0 s",
  ]);
});

test("sizes, counts and shares", () => {
  assert.deepEqual([12, 1536, 310 * 2 ** 20].map(format.formatBytes), [
    "12 B",
    "1.5 KiB",
    "310 MiB",
  ]);
  assert.equal(format.formatCountOf(1234567, "step"), "1,234,567 steps");
  assert.equal(format.formatCountOf(1, "process", "processes"), "1 process");
  assert.deepEqual(
    [0, 1, 370].map((part) => format.formatPercent(part, 1000)),
    ["0%", "<1%", "37%"],
  );
});
