import { z } from "zod";
import { type Field, type FieldType, UnreadableTable } from "../lake";

const PLAIN_TYPES = new Map([
  ["string", "varchar"],
  ["long", "bigint"],
  ["integer", "integer"],
  ["short", "smallint"],
  ["byte", "tinyint"],
  ["float", "float"],
  ["double", "double"],
  ["boolean", "boolean"],
  ["binary", "blob"],
  ["date", "date"],
  ["timestamp", "timestamp with time zone"],
  ["timestamp_ntz", "timestamp"],
]);

function plainType(name: string): string {
  const type = /^decimal\(\d+, ?\d+\)$/.test(name) ? name.replace(" ", "") : PLAIN_TYPES.get(name);
  if (!type) throw new UnreadableTable(`it has a column of the Delta type \`${name}\`, which cannot be read`);
  return type;
}

const DeltaType: z.ZodType<FieldType> = z.lazy(() =>
  z.union([
    z.string().transform(plainType),
    Struct.transform(({ fields }) => ({ struct: fields })),
    z.object({ elementType: DeltaType }).transform(({ elementType }) => ({ list: elementType })),
    z
      .object({ keyType: DeltaType, valueType: DeltaType })
      .transform(({ keyType, valueType }): FieldType => ({ map: [keyType, valueType] })),
  ]),
);

const Struct = z.object({ fields: z.array(z.object({ name: z.string(), type: DeltaType })).min(1) });

export function deltaFields(schemaString: string): Field[] {
  try {
    return Struct.parse(JSON.parse(schemaString)).fields;
  } catch (error) {
    throw error instanceof UnreadableTable ? error : new UnreadableTable("its Delta log has no valid schema");
  }
}
