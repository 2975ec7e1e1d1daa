/** Why a set-up stopped, in words that say what to do. */

import type { ProgramFailed } from "./programs";
import { VERSIONS } from "./python";

/** `repair` needs a new environment, and `consent` the user's agreement to a larger download than was announced. */
export type Remedy = "retry" | "repair" | "consent";

export class SetUpFailed extends Error {
  constructor(
    message: string,
    readonly remedy: Remedy = "retry",
  ) {
    super(message);
  }
}

export const DISK_FULL = /No space left|not enough space/i;
const CAUSES: [RegExp, string][] = [
  [DISK_FULL, "The disk is full. Free some space, then retry."],
  [/ensurepip is not available/, "This Python has no venv module. Install the python3-venv package or uv, then retry."],
  [
    /WinError 206|os error 206|enable-long-paths/,
    "A path is longer than Windows allows. Turn on long paths in Windows' settings, then retry.",
  ],
  [
    /connection broken|ConnectionError|timed out|Failed to (fetch|download)|error sending request/i,
    "The package index could not be reached. Check your network or proxy, then retry.",
  ],
  [
    /No matching distribution|No solution found/,
    `Your package index lacks a package for this Python or platform, which the log names. A 64-bit Python ${VERSIONS} is best.`,
  ],
];

export function explained({ output }: ProgramFailed): SetUpFailed {
  const cause = CAUSES.find(([pattern]) => pattern.test(output))?.[1];
  return new SetUpFailed(cause ?? 'The log says why. "Big-O Lens: Repair Installation" starts afresh.');
}
