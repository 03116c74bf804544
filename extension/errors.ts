/** Something the user gave us is wrong. The message names the cause, and the command line exits with 2. */
export class InputError extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as ENOENT. */
export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** What ONNX Runtime needs on Windows. */
export const VISUAL_CPP_CURE =
  'Install or update the Microsoft Visual C++ Redistributable, 14.40 or later (https://aka.ms/vcredist)';
