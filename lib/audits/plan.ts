import type { Check } from "@/lib/pipelines/checks";
import type { Definition, TableDefinition } from "@/lib/pipelines/definition";
import type { Version } from "@/lib/stores/store";

/** What a table's `key` implies, beside the checks that a definition can spell out. */
type KeyCheck = { type: "unique_key"; columns: string[]; severity: "block"; name?: undefined };

export type PlannedCheck = { table: string; name: string; check: Check | KeyCheck };

export type AuditPlan = {
  /** The tables that the version would publish. */
  tables: TableDefinition[];
  /** Listed in the definition, but not in the version. */
  missing: string[];
  checks: PlannedCheck[];
};

function keyChecks({ key, checks }: TableDefinition): (Check | KeyCheck)[] {
  if (!key) return [];
  const implied = (type: "not_null" | "unique", column: string): Check[] => {
    const isSpelledOut = checks.some(
      (check) =>
        check.type === type && check.column === column && check.severity === "block" && !check.tolerance,
    );
    return isSpelledOut ? [] : [{ type, column, severity: "block", stage: "before_publish" }];
  };
  const [first, ...rest] = key;
  return [
    ...key.flatMap((column) => implied("not_null", column)),
    ...(first !== undefined && rest.length === 0
      ? implied("unique", first)
      : [{ type: "unique_key" as const, columns: key, severity: "block" as const }]),
  ];
}

/** A check with no name of its own is named for what it tests, so that its history survives an edit. */
function nameChecks(table: TableDefinition): PlannedCheck[] {
  const taken = new Set(table.checks.map(({ name }) => name));
  return [...keyChecks(table), ...table.checks].map((check) => {
    if (check.name) return { table: table.name, name: check.name, check };
    const stem = "column" in check && check.column ? `${check.type}_${check.column}` : check.type;
    let name = stem;
    for (let suffix = 2; taken.has(name); suffix += 1) name = `${stem}_${suffix}`;
    taken.add(name);
    return { table: table.name, name, check };
  });
}

export function planAudit(definition: Definition, version: Version): AuditPlan {
  const sealed = new Set(version.tables.map(({ name }) => name));
  const listed = new Set(definition.tables.map(({ name }) => name));
  const others = definition.otherTables === "publish" ? [...sealed].filter((name) => !listed.has(name)) : [];
  const present = definition.tables.filter(({ name }) => sealed.has(name));
  return {
    tables: [
      ...present,
      ...others.map((name): TableDefinition => ({ name, load: "swap", start: "empty", checks: [] })),
    ],
    missing: [...listed].filter((name) => !sealed.has(name)),
    checks: present.flatMap(nameChecks),
  };
}

/** Whether a table on the branch will be published, or may be read by a check. */
export function isNeeded(definition: Definition, table: string): boolean {
  if (definition.otherTables === "publish") return true;
  const mention = JSON.stringify(table.toLowerCase()).slice(1, -1).split('\\"')[0] ?? "";
  return JSON.stringify(definition.tables).toLowerCase().includes(mention);
}
