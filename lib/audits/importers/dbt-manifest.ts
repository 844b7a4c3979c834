import { isManifest, kindOf, RELATIONS, tableOf as tableOfNode, testedNode } from "../reports/dbt-manifest";
import { asList, asText, field, sortedBy, spell } from "../reports/loose";
import {
  constraintRules,
  freshnessRules,
  isEphemeral,
  NOT_PUBLISHED,
  unitTestRule,
  writtenName,
} from "./dbt-model";
import { type DbtTest, recordOf, referredTable, settingsOf, translateDbtTest } from "./dbt-test";
import { type CheckInput, type Importer, type Rule, refuse, refused } from "./rule";
import { quoted } from "./sql";

const nodesOf = (manifest: unknown, key: string): [string, unknown][] =>
  sortedBy(Object.entries(recordOf(field(manifest, key))), ([id]) => id);

/** A test that is a SQL file. Its `config()` is already in the node's own. */
function singularTest(node: unknown, tableOf: DbtTest["tableOf"]): CheckInput {
  const code = asText(field(node, "raw_code")) ?? asText(field(node, "raw_sql")) ?? refuse("it has no SQL");
  const query = code
    .replace(/\{\{-?\s*config\([^{}]*\)\s*-?\}\}/g, "")
    .replace(/\{\{-?([^{}]*?)-?\}\}/g, (_, call: string) => quoted(referredTable(call.trim(), tableOf)));
  if (/\{[{%#]/.test(query)) refuse("its SQL holds Jinja other than ref()");
  const { severity } = settingsOf(recordOf(field(node, "config")));
  return { type: "sql", name: asText(field(node, "name")) ?? undefined, query: query.trim(), severity };
}

function genericTest(node: unknown, tableOf: DbtTest["tableOf"]): CheckInput {
  const metadata = field(node, "test_metadata");
  const name = asText(field(node, "name"));
  return translateDbtTest({
    type: [field(metadata, "namespace"), field(metadata, "name")].filter(Boolean).map(spell).join("."),
    // A name that dbt made up can be longer than a check's may be.
    name: name && name.length <= 200 ? name : undefined,
    kwargs: recordOf(field(metadata, "kwargs")),
    config: recordOf(field(node, "config")),
    tableOf,
  });
}

export const dbtManifest: Importer = {
  title: "dbt's manifest.json",
  detect: isManifest,

  read(manifest) {
    const nodes = nodesOf(manifest, "nodes");
    const models = nodes.filter(([id]) => RELATIONS.includes(kindOf(id)));
    const tables = new Map(
      models.filter(([, model]) => !isEphemeral(model)).map(([id]) => [id, tableOfNode(manifest, id)]),
    );
    const idsByName = new Map(models.map(([id, model]) => [field(model, "name"), id]));
    const tableOf = (model: string): string => {
      const id = idsByName.get(model);
      return id ? (tables.get(id) ?? refuse(`it reads \`${model}\`, which is ephemeral`)) : model;
    };

    const testRule = ([id, node]: [string, unknown]): Rule => {
      const isGeneric = field(node, "test_metadata", "name") !== undefined;
      const parents = asList(field(node, "depends_on", "nodes")).map(spell);
      const tested =
        testedNode(node) ?? (isGeneric ? "" : (parents.findLast((parent) => tables.has(parent)) ?? ""));
      const table = tables.get(tested);
      if (table)
        return { table, label: id, translate: () => (isGeneric ? genericTest : singularTest)(node, tableOf) };
      if (kindOf(tested) === "source") return refused(null, id, NOT_PUBLISHED.source);
      const ephemeral = isEphemeral(field(manifest, "nodes", tested));
      return refused(
        null,
        id,
        ephemeral ? NOT_PUBLISHED.ephemeral : "the manifest does not tell which model it tests",
      );
    };
    const constraints = [...tables].flatMap(([id, table]) => {
      const model = field(manifest, "nodes", id);
      return [
        ...constraintRules(model, { table, tableOf, place: table, column: null }),
        ...Object.entries(recordOf(field(model, "columns"))).flatMap(([name, column]) =>
          constraintRules(column, { table, tableOf, place: `${table}.${name}`, column: writtenName(column) }),
        ),
      ];
    });
    return {
      name: asText(field(manifest, "metadata", "project_name")),
      tables: [...tables.values()],
      rules: [
        ...constraints,
        ...nodes.filter(([id]) => kindOf(id) === "test").map(testRule),
        ...nodesOf(manifest, "disabled").flatMap(([id]) =>
          kindOf(id) === "test" ? [refused(null, id, "it is disabled")] : [],
        ),
        ...nodesOf(manifest, "sources").flatMap(([id, source]) => freshnessRules(source, id)),
        ...nodesOf(manifest, "unit_tests").map(([, test]) => unitTestRule(test)),
      ],
    };
  },
};
