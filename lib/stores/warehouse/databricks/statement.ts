import { noop } from "es-toolkit";
import { MOST_ROWS } from "../../lake/engines/limits";
import { type Call, type Rows, StatementFailed } from "../adapter";
import { isQuery } from "../backtick-sql";
import type { DatabricksConfig } from "./config";
import { dialect } from "./dialect";
import { failureOf } from "./failure";
import { borrowSession, type Lent } from "./sessions";

async function send({ session }: Lent, sql: string, { tag, signal }: Call): Promise<Rows["rows"]> {
  signal?.throwIfAborted();
  const operation = await session.executeStatement(sql, {
    queryTags: { tidegate: tag },
    useCloudFetch: false,
  });
  const cancel = () => operation.cancel().catch(noop);
  if (signal?.aborted) await cancel();
  signal?.addEventListener("abort", cancel);
  try {
    const rows = await operation.fetchAll();
    return rows.map((row) => Object.values(row).map((value) => (value === null ? null : String(value))));
  } finally {
    signal?.removeEventListener("abort", cancel);
    await operation.close().catch(noop);
  }
}

/** The client rounds long numbers and times, and keeps one of two columns of one name. So Databricks makes the text. */
async function query(lent: Lent, sql: string, call: Call): Promise<Rows> {
  const described = await send(lent, `DESCRIBE QUERY ${sql}`, call);
  const names = described.map((_, at) => `c${at}`);
  const texts = described.map(([, type], at) => `${dialect.asText(`c${at}`, type ?? "")} AS t${at}`);
  return {
    columns: described.map(([name]) => name ?? ""),
    rows: await send(
      lent,
      `SELECT ${texts} FROM (\n${sql}\n) AS result (${names}) LIMIT ${MOST_ROWS + 1}`,
      call,
    ),
  };
}

export async function runStatement(config: DatabricksConfig, sql: string, call: Call): Promise<Rows> {
  const { lent, putBack } = await borrowSession(config, call.asWriter ?? false).catch((error: unknown) =>
    Promise.reject(failureOf(error)),
  );
  const seconds = Math.ceil(call.timeoutMs / 1000);
  const settings = ["SET TIME ZONE 'UTC'", "SET ANSI_MODE = true", `SET STATEMENT_TIMEOUT = ${seconds}`];
  try {
    for (const setting of settings.filter((one) => !lent.settings.includes(one)))
      await send(lent, setting, call);
    lent.settings = settings;
    const result = isQuery(sql)
      ? await query(lent, sql, call)
      : { columns: [], rows: await send(lent, sql, call) };
    putBack();
    return result;
  } catch (error) {
    const failure = failureOf(error, sql);
    if (failure instanceof StatementFailed) putBack();
    else lent.session.close().catch(noop);
    throw failure;
  }
}
