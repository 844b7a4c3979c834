import { dropWhile, takeWhile } from "es-toolkit";
import type { Table } from "@/lib/model/pipelines/table-id";
import type { Column } from "@/lib/model/stores/store";
import { type Call, type Guard, type Relation, StatementFailed } from "../adapter";
import type { DatabricksConfig } from "./config";
import { dialect } from "./dialect";
import { runStatement } from "./statement";

export const CATALOG_COMMITS = "'delta.feature.catalogManaged' = 'supported'";

const LAYOUTS = { "# Partition Information": "PARTITIONED BY", "# Clustering Information": "CLUSTER BY" };

const isColumn = ([name, type]: string[]): boolean => Boolean(name && type);

/** What Databricks says of the schemas and tables of one catalog. */
export class Catalog {
  constructor(readonly config: DatabricksConfig) {}

  name = (...parts: string[]): string => [this.config.catalog, ...parts].map(dialect.identifier).join(".");
  table = ({ schema, name }: Table): string => this.name(schema, name);

  async rows(sql: string, call: Call): Promise<string[][]> {
    return (await runStatement(this.config, sql, call)).rows.map((row) => row.map((cell) => cell ?? ""));
  }

  async relations(schema: string, call: Call): Promise<Relation[]> {
    const list = async (what: string) =>
      (await this.rows(`SHOW ${what} IN ${this.name(schema)}`, call)).map(([, name = ""]) => name);
    try {
      const [all, views] = [await list("TABLES"), await list("VIEWS")];
      return all.map((name) => ({ name, kind: views.includes(name) ? "view" : "table" }));
    } catch (error) {
      if (dialect.isMissingTable(error)) return [];
      throw error;
    }
  }

  /** Partitions and clusters are listed after the columns, under a heading. */
  async columns(table: Table, call: Call): Promise<Column[]> {
    const rows = await this.rows(`DESCRIBE TABLE ${this.table(table)}`, call);
    const columns = takeWhile(rows, isColumn);
    return columns.map(([name = "", type = ""]) => ({ name, type }));
  }

  /** The clause that partitions or clusters another table as this one is. */
  async layout(table: Table, call: Call): Promise<string> {
    const rows = await this.rows(`DESCRIBE TABLE ${this.table(table)}`, call);
    for (const [heading, clause] of Object.entries(LAYOUTS)) {
      // The row after a heading names the fields.
      const listed = dropWhile(rows, ([first]) => first !== heading).slice(2);
      const columns = takeWhile(listed, isColumn).map(([name = ""]) => dialect.identifier(name));
      if (columns.length > 0) return `${clause} (${columns})`;
    }
    return "";
  }

  /** A table that was dropped and made again has the same versions, at other times. */
  async mark(table: Table, call: Call): Promise<string> {
    const [[version, time] = []] = await this.rows(`DESCRIBE HISTORY ${this.table(table)} LIMIT 1`, call);
    if (!version) throw new StatementFailed(`Databricks gave no history of ${this.table(table)}`);
    return `${version} ${Date.parse(time ?? "")}`;
  }

  /** Attribute-based ones, which may be set on the table, its schema or its catalog, and go by tags that no copy has. */
  async policiesOn(securable: string, call: Call): Promise<Guard[]> {
    const policies = await this.rows(`SHOW EFFECTIVE POLICIES ON ${securable}`, call);
    return policies.map(([name]) => ({ name: `the policy ${name}`, isCloned: false }));
  }

  async guards(table: Table, call: Call, described?: string[][]): Promise<Guard[]> {
    const rows = described ?? (await this.rows(`DESCRIBE TABLE EXTENDED ${this.table(table)}`, call));
    return rows.some(([first]) => first === "Row Filter" || first === "# Column Masks")
      ? [{ name: "a row filter or a column mask", isCloned: false }]
      : this.policiesOn(`TABLE ${this.table(table)}`, call);
  }

  async obstacles(table: Table, call: Call): Promise<string[]> {
    const name = this.table(table);
    const rows = await this.rows(`DESCRIBE TABLE EXTENDED ${name}`, call);
    const detail = (label: string) => rows.findLast(([first]) => first === label)?.[1];
    if (detail("Provider") !== "delta") return [`${name} is not a Delta table.`];
    const [guard] = await this.guards(table, call, rows);
    if (guard)
      return [
        `${name} has ${guard.name}, which its copies would lack. Mask and filter in a view over it instead.`,
      ];
    if (
      this.config.publishBy === "swap" ||
      /delta\.feature\.catalog(Managed|Owned)/.test(detail("Table Properties") ?? "")
    )
      return [];
    return [
      `A transaction cannot change ${name}. Run: ALTER TABLE ${name} SET TBLPROPERTIES (${CATALOG_COMMITS})`,
    ];
  }
}
