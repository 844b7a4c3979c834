const TOOLS: Record<string, string> = {
  dbt_freshness: "dbt freshness",
  gx: "Great Expectations",
  openlineage: "OpenLineage",
  glue: "Glue",
  databricks: "Databricks",
  tidegate: "Tidegate's format",
};

export const toolName = (format: string): string => TOOLS[format] ?? format;
