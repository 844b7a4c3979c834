import { type Action, Prisma } from "@/lib/generated/prisma/client";
import { type ActionExport, type ActionFilter, type ActionQuery, ActionView } from "@/lib/model/access/users";
import { csvLine, toCsv } from "@/lib/model/common/csv";
import { type Page, toPage } from "@/lib/model/common/paging";
import { db } from "@/lib/platform/db/client";
import { attachment, streamOf } from "@/lib/platform/http/replies";

// Reading the action log. `action-log.ts` writes it.

const EXPORT_BATCH = 1000;

type Keyed = Action & { key: string | null };

export function toActionView(action: Keyed): ActionView {
  const details = action.details as ActionView["details"];
  return { ...action, id: String(action.id), at: action.at.toISOString(), details };
}

/** Keys are looked up, not stored, so the oldest entries have them too. */
const KEYED_ACTIONS = Prisma.sql`(
  SELECT *, CASE subject_type
    WHEN 'publish' THEN (SELECT key FROM publishes WHERE id = subject_id)
    WHEN 'rollback_plan' THEN (
      SELECT key FROM rollback_plans plan JOIN publishes ON publishes.id = publish_id WHERE plan.id = subject_id)
    END AS key
  FROM actions) keyed`;

function matching({ q = "", actor, action, subject, pipeline, from, to }: ActionFilter): Prisma.Sql {
  // Whoever looks for who approved means every approver, and not only the last.
  const text = Prisma.sql`lower(concat_ws(' ', actor_name, token, action, subject_id, pipeline, key,
    CASE action WHEN 'publish.add_approval' THEN 'publish.approve' END,
    (SELECT string_agg(leaf #>> '{}', ' ') FROM jsonb_path_query(details, 'strict $.**') leaf
     WHERE jsonb_typeof(leaf) NOT IN ('object', 'array'))))`;
  const conditions = [
    ...(q.match(/\S+/g) ?? []).map((word) => Prisma.sql`strpos(${text}, lower(${word})) > 0`),
    actor && Prisma.sql`actor_id = ${actor}`,
    action && Prisma.sql`${action} IN (action, subject_type)`,
    subject && Prisma.sql`subject_id = ${subject}`,
    pipeline && Prisma.sql`pipeline = ${pipeline}`,
    from && Prisma.sql`at >= ${new Date(from)}`,
    to && Prisma.sql`at < ${new Date(to)}`,
  ];
  return Prisma.join([Prisma.sql`true`, ...conditions.filter(Boolean)], " AND ");
}

/** Newest first. Entries are only added, so reading on from `before` neither repeats nor misses one. */
function readActions(filter: ActionFilter, before: string | undefined, limit: number): Promise<Keyed[]> {
  return db().$queryRaw`
    SELECT id, at, actor_id AS "actorId", actor_name AS "actorName", token, action, subject_type AS "subjectType",
           subject_id AS "subjectId", pipeline, details, sample, key
    FROM ${KEYED_ACTIONS} WHERE ${matching(filter)} ${before ? Prisma.sql`AND id < ${BigInt(before)}` : Prisma.empty}
    ORDER BY id DESC LIMIT ${limit}::int`;
}

export async function listActions({ cursor, limit, ...filter }: ActionQuery): Promise<Page<ActionView>> {
  const actions = await readActions(filter, cursor, limit + 1);
  return toPage(actions.map(toActionView), limit, ({ id }) => id);
}

async function* batchesOf(filter: ActionFilter): AsyncGenerator<ActionView[]> {
  let cursor: string | undefined;
  do {
    const { items, next } = await listActions({ ...filter, cursor, limit: EXPORT_BATCH });
    yield items;
    cursor = next ?? undefined;
  } while (cursor);
}

async function* asCsv(filter: ActionFilter): AsyncGenerator<string> {
  const columns = ActionView.keyof().options;
  yield toCsv(columns, []);
  for await (const batch of batchesOf(filter)) {
    const rows = batch.map((action) => ({ ...action, details: JSON.stringify(action.details) }));
    yield rows.map((row) => csvLine(columns.map((column) => row[column]))).join("");
  }
}

async function* asJson(filter: ActionFilter): AsyncGenerator<string> {
  let before = "[\n";
  for await (const batch of batchesOf(filter)) {
    yield before + batch.map((action) => JSON.stringify(action)).join(",\n");
    before = ",\n";
  }
  yield "\n]\n";
}

/** Every entry that matches, however many. */
export function exportActions({ format, ...filter }: ActionExport): Response {
  const [text, type] =
    format === "csv" ? [asCsv(filter), "text/csv; charset=utf-8"] : [asJson(filter), "application/json"];
  return new Response(streamOf(text), { headers: attachment("action-log", format, type) });
}
