import { AppError, messageOf } from "@/lib/model/common/errors";
import { quoted } from "@/lib/model/common/quoted";
import { MissingClient } from "../../client-package";
import { StoreOutage } from "../../outage";
import { StatementFailed } from "../adapter";

const REASONS: [StatementFailed["reason"], RegExp][] = [
  ["missing", /^(TABLE_OR_VIEW_NOT_FOUND|SCHEMA_NOT_FOUND|DELTA_TABLE_NOT_FOUND)/],
  ["denied", /^(INSUFFICIENT_PERMISSIONS|PERMISSION_DENIED|UNAUTHORIZED_ACCESS)/],
  ["limit", /^QUERY_EXECUTION_TIMEOUT_EXCEEDED/],
  ["conflict", /CONCURRENT|METADATA_CHANGED/],
];

const MAKES_ONCE = /^CREATE \w+ IF NOT EXISTS /;
const BEING_MADE = /^(LOCATION|TABLE_OR_VIEW|SCHEMA)_ALREADY_EXISTS|CONCURRENT|PROTOCOL_CHANGED/;

export const TURN_TAKEN = "Another operation took its turn";

type ClientError = { errorCode?: string; response?: { displayMessage?: string; errorMessage?: string } };

export function failureOf(error: unknown, sql = ""): Error {
  if (error instanceof MissingClient || error instanceof AppError) return error;
  const { errorCode, response } = error as ClientError;
  if (errorCode === "TIMEOUT")
    return new StatementFailed("Databricks stopped the statement at its time limit", "limit");
  if (errorCode !== "ERROR") return new StoreOutage(`Databricks did not answer: ${messageOf(error)}`);
  const whole = response?.displayMessage ?? response?.errorMessage ?? "no reason given";
  // SIGNAL gives its message under the condition that any `raise_error` has.
  if (whole.includes(`] ${TURN_TAKEN}`)) return new StatementFailed(TURN_TAKEN, "conflict");
  // What follows is a query plan, or a stack.
  const said =
    /\[[A-Z_][A-Z\d_.]*\] (?!org\.apache\.\S+: \n).*/.exec(whole)?.[0] ?? whole.trim().replace(/\n.*/s, "");
  const condition = /^\[?([A-Z\d_]+)/.exec(said)?.[1] ?? "";
  // As when a replica froze, or its connection was cut, and Databricks went on with its statement.
  if (MAKES_ONCE.test(sql) && BEING_MADE.test(condition))
    return new StoreOutage(`Databricks is still at an earlier call for the same thing: ${said}`);
  const reason = REASONS.find(([, names]) => names.test(condition))?.[0];
  // Errors of class 42 are about a statement's text. Any other may quote a value.
  const isOfText = whole.match(/(?<=SQLSTATE: )../g)?.every((kind) => kind === "42");
  return new StatementFailed(reason || isOfText ? said : quoted(said, condition), reason);
}
