import { type Dialect, standard } from "./dialect";

// Engines quote differently, and some read `"price"` as text, so that a check on it would pass in silence. In a
// pipeline file's SQL, `{{ price }}`, `{{ "Unit price" }}` and `{{ 'it''s' }}` mean the same to every engine.

const BARE_NAME = /[A-Za-z_]\w*/;
const WHOLE_BARE_NAME = new RegExp(`^${BARE_NAME.source}$`);

/** Comments, constants and quoted names, in which braces are only text. */
const LEFT_ALONE =
  /--[^\n]*|\/\*.*?(?:\*\/|$)|\b[eE]'(?:[^'\\]|\\.|'')*'|'[^']*'|"[^"]*"|`[^`]*`|(?<![\w$])(\$\w*\$).*?(?:\1|$)/s;
const IN_BRACES = String.raw`\{\{\s*(${BARE_NAME.source}|(?:"[^"]*")+|(?:'[^']*')+)(?:\s+as\s+(text|decimal))?\s*\}\}`;
const TOKEN = new RegExp(`${LEFT_ALONE.source}|${IN_BRACES}`, "gs");

type Cast = "text" | "decimal";

/** A column or a table, for a pipeline file. */
export const portableName = (name: string, cast?: Cast): string =>
  `{{ ${WHOLE_BARE_NAME.test(name) ? name : standard.identifier(name)}${cast ? ` as ${cast}` : ""} }}`;

/** A constant of text, for a pipeline file. Engines agree on one that holds nothing to escape. */
export const portableText = (value: string): string =>
  /['\\\r\n]/.test(value) ? `{{ ${standard.text(value)} }}` : standard.text(value);

function spell({ identifier, text }: Dialect, written: string): string {
  if (written.startsWith("'")) return text(written.slice(1, -1).replaceAll("''", "'"));
  return identifier(written.startsWith('"') ? written.slice(1, -1).replaceAll('""', '"') : written);
}

/** A pipeline file's SQL for one engine. All but what stands in double braces is left as it was written. */
export function inDialect(dialect: Dialect, sql: string): string {
  return sql.replace(TOKEN, (token, _tag, written?: string, cast?: Cast) => {
    if (!written) return token;
    return cast ? `CAST(${spell(dialect, written)} AS ${dialect.types[cast]})` : spell(dialect, written);
  });
}
