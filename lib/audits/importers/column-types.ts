import { LogicalType } from "@/lib/model/pipelines/columns";

/** The names that warehouses give to each logical type, less any size in brackets. */
const NAMES: Record<LogicalType, RegExp> = {
  string: /^(string|n?text|citext|n?(var)?char(acter)?2?( varying)?|bpchar|uuid)$/,
  integer:
    /^(u?(tiny|small|medium|big|huge|byte)?int(eger)?(2|4|8|16|32|64)?|(small|big)?serial|long|short)$/,
  number: /^((big)?(numeric|decimal)|number|real|float(4|8|32|64)?|double( precision)?)$/,
  boolean: /^bool(ean)?$/,
  date: /^date$/,
  timestamp: /^(timestamp(tz|_[ln]?tz)?( with(out)?( local)? time zone)?|datetime2?)$/,
  time: /^time(tz| with(out)? time zone)?$/,
  binary: /^(bytea|bytes|blob|(var)?binary)$/,
  array: /^(array|list)$|\[\]$/,
  object: /^(jsonb?|struct|record|row|map|object)$/,
};

/** The logical type of a type as SQL spells it, such as `VARCHAR(20)` or `array<int64>`. */
export function logicalTypeOf(written: string): LogicalType | undefined {
  const name = written
    .toLowerCase()
    .replace(/[(<].*[)>]|\[\d+\]/s, " ")
    .replace(/\s+/g, " ")
    .trim();
  return LogicalType.options.find((type) => NAMES[type].test(name));
}
