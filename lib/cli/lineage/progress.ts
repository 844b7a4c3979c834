import { note } from "../client/terminal";

const WIDTH = 24;
const EVERY_MS = { terminal: 100, log: 10_000 };

/** A bar on a terminal, and a line now and then in a log. Both go to standard error. */
export class Progress {
  private shownAt = Date.now();

  constructor(private readonly terminal = process.stderr.isTTY) {}

  /** `share` is from 0 to 1, or undefined where the whole is not known. */
  show(share: number | undefined, label: string): void {
    if (Date.now() - this.shownAt < EVERY_MS[this.terminal ? "terminal" : "log"]) return;
    this.shownAt = Date.now();
    const part = Math.max(0, Math.min(share ?? 0, 1));
    const text = share === undefined ? label : `${Math.floor(part * 100)}%, ${label}`;
    const bar = share === undefined ? "" : `${"█".repeat(Math.round(part * WIDTH)).padEnd(WIDTH, "░")} `;
    if (this.terminal) process.stderr.write(`\r${bar}${text}\x1b[K`);
    else note(text);
  }

  /** Call this before anything else is printed. */
  clear(): void {
    if (this.terminal) process.stderr.write("\r\x1b[K");
  }
}
