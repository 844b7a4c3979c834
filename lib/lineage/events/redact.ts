import { storable } from "@/lib/platform/text";

const HIDDEN = "***";
// Every repeat is bounded, so that the time stays in line with the length of the text.
const URI_PASSWORD = /(:\/\/[^\s:/?#"']{0,256}:)(?!\d{1,5}[/?;,])[^\s"]{1,256}@/g;
const ORACLE_PASSWORD = /(jdbc:oracle:\w{1,8}:[^\s/@]{1,128}\/)[^\s@]{1,256}@/gi;
const SECRET_PARAMETER =
  /((?:password|passwd|pwd|secret|[?&;_]token|[?&]sig|signature|(?:account|access|api|secret)[_.-]?key)=)(?:'[^']{0,512}'|\{[^}]{0,512}\}|[^\s&;"']+)/gi;
const SECRET_KEY =
  /passw(or)?d|secret|credential|authorization|(^|[_.-])(pwd|pass)$|token$|(access|account|api|private)[_.-]?key/i;
const ENVIRONMENT_KEY = /^environment[-_]?(variables|properties)$/i;
/** Maps whose keys are the user's column names, where `password` is a name and no secret. */
const COLUMN_MAPS = new Set(["fields", "columnMetrics"]);

/** Hides the passwords in URIs and connection strings. */
export function redactText(text: string): string {
  let shown = text;
  if (shown.includes("@")) {
    shown = shown.replace(URI_PASSWORD, `$1${HIDDEN}@`).replace(ORACLE_PASSWORD, `$1${HIDDEN}@`);
  }
  return shown.includes("=") ? shown.replace(SECRET_PARAMETER, `$1${HIDDEN}`) : shown;
}

function hide(value: unknown, key: string, secret: boolean): unknown {
  if (Array.isArray(value)) return value.map((item) => hide(item, key, secret));
  if (typeof value !== "object" || value === null) {
    if (secret && value !== null && typeof value !== "boolean") return HIDDEN;
    return typeof value === "string" ? redactText(storable(value)) : value;
  }
  const { name, key: label } = value as Record<string, unknown>;
  const pairName = name ?? label;
  const entries = Object.entries(value).map(([field, item]) => {
    // No list of names can tell which variables are secret, so an environment shows only its names.
    const hidden = secret
      ? !["name", "_producer", "_schemaURL"].includes(field)
      : ENVIRONMENT_KEY.test(field) ||
        (SECRET_KEY.test(field) && !COLUMN_MAPS.has(key)) ||
        (field === "value" && typeof pairName === "string" && SECRET_KEY.test(pairName));
    return [redactText(storable(field)), hide(item, field, hidden)];
  });
  return Object.fromEntries(entries);
}

/** A copy of an event, or of the facet of this name, that is safe to show and to store as jsonb. */
export function redact(value: unknown, facetName = ""): unknown {
  return hide(value, facetName, ENVIRONMENT_KEY.test(facetName));
}
