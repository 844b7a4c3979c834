import type { AppError } from "@/lib/model/common/errors";
import { storable } from "@/lib/model/common/text";
import { db } from "@/lib/platform/db/client";
import { log } from "@/lib/platform/log";
import { redactText } from "../events/secret-text";

const KEPT = 1000;
const MAX_WAITING = 100;
const EXCERPT_LENGTH = 1000;
const PLAIN_KEYS = new Set(['"eventType"', '"eventTime"', '"runId"', '"namespace"', '"name"']);
const UNREAD_EVERY_MS = 60_000;

/** Text that cannot be parsed cannot be searched for secrets, so the excerpt shows keys and few values. */
function outline(text: string): string {
  let key = "";
  const start = storable(text.slice(0, EXCERPT_LENGTH));
  return start.replace(
    /("(?:[^"\\]|\\.)*"?)(\s*:)?|[^\s"{}[\],]+/gs,
    (token, quoted?: string, colon?: string) => {
      const shown = Boolean(colon) || (PLAIN_KEYS.has(key) && /^"[^"\\]*"$/.test(token));
      key = colon ? (quoted ?? "") : "";
      return shown ? redactText(token) : "…";
    },
  );
}

type Refusal = { sender: string; status: number; cause: string; excerpt: string | null };

/** Keeps the latest refusals for the inspector. A flood is sampled, and never slows ingest. */
export class Refusals {
  private waiting: Refusal[] = [];
  private saving: Promise<void> | undefined;

  private readonly unreadAt = new Map<number, number>();

  /** For a request that was turned away unread. Anyone can send those, so they must not crowd out the rest. */
  noteUnread(sender: string | undefined, error: AppError): void {
    const now = Date.now();
    if (now - (this.unreadAt.get(error.status) ?? 0) < UNREAD_EVERY_MS) return;
    this.unreadAt.set(error.status, now);
    this.note(sender ?? "Unknown sender", error);
  }

  note(sender: string, { status, message }: AppError, text?: string): void {
    if (this.waiting.length >= MAX_WAITING) return;
    const cause = redactText(storable(message));
    this.waiting.push({ sender, status, cause, excerpt: text ? outline(text) : null });
    this.saving ??= this.save();
  }

  async saved(): Promise<void> {
    await this.saving;
  }

  private async save(): Promise<void> {
    while (this.waiting.length) {
      try {
        await db().lineageRefusal.createMany({ data: this.waiting.splice(0) });
        await db().$executeRaw`
          DELETE FROM lineage_refusals WHERE id <= (SELECT max(id) FROM lineage_refusals) - ${KEPT}::int`;
      } catch (err) {
        log.warn({ err }, "refused lineage events could not be recorded");
      }
    }
    this.saving = undefined;
  }
}
