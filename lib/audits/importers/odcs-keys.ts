// The keys of the Open Data Contract Standard, version 3.1. Any other may be a rule, and is listed.

const ANYWHERE = ["id", "name", "description", "tags", "authoritativeDefinitions", "customProperties"];
const OF_ELEMENT = [
  ...ANYWHERE,
  ...[
    "businessName",
    "physicalName",
    "physicalType",
    "logicalType",
    "properties",
    "relationships",
    "quality",
  ],
];

export const KEYS = {
  contract: [
    ...ANYWHERE,
    ...["kind", "apiVersion", "version", "status", "tenant", "domain", "dataProduct", "contractCreatedTs"],
    ...["servers", "support", "price", "team", "roles", "schema", "slaProperties", "slaDefaultElement"],
  ],
  object: [...OF_ELEMENT, "dataGranularityDescription"],
  property: [
    ...OF_ELEMENT,
    ...[
      "primaryKey",
      "primaryKeyPosition",
      "required",
      "unique",
      "logicalTypeOptions",
      "classification",
      "items",
    ],
    ...["partitioned", "partitionKeyPosition", "encryptedName", "criticalDataElement", "examples"],
    ...["transformSourceObjects", "transformLogic", "transformDescription"],
  ],
  /** Those of a quality rule that only describe it. */
  quality: [...ANYWHERE, "dimension", "method", "businessImpact", "schedule", "scheduler"],
};
