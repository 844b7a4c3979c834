import type pg from "pg";
import { onTestFinished } from "vitest";
import { connect } from "./postgres";

/** A connection that has run `text`, and stays open until the test ends. */
export async function openSession(url: string, text: string): Promise<pg.Client> {
  const client = await connect(url);
  onTestFinished(() => client.end());
  await client.query(text);
  return client;
}
