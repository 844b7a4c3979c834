import { isDeepStrictEqual } from "node:util";
import { invalid } from "@/lib/model/common/errors";
import type { Definition } from "@/lib/model/pipelines/definition";
import { furtherSchemas, tableId } from "@/lib/model/pipelines/table-id";

/**
 * In a check, `core.orders` is the live table while the pipeline has one schema, and the version's while it has
 * several. A check that is carried from the one to the other would go on passing, and test something else.
 */
export function refuseChangedMeaning(before: Definition, after: Definition): void {
  const hasSeveral = furtherSchemas(after).length > 0;
  if (hasSeveral === furtherSchemas(before).length > 0) return;
  const own = after.tables.filter((table) => tableId(after, table) === table.name);
  const names = own.map(({ name }) => `${after.target}.${name}`);
  for (const table of after.tables) {
    const earlier = before.tables.find((one) => tableId(before, one) === tableId(after, table))?.checks ?? [];
    for (const check of table.checks.filter((kept) => earlier.some((one) => isDeepStrictEqual(one, kept)))) {
      const text = Object.values(check).join(" ").replaceAll('"', "").toLowerCase();
      const words = ` ${text.replace(/[^\p{L}\p{N}_.]+/gu, " ")} `;
      const named = names.find((name) =>
        [" ", "."].some((end) => words.includes(`${name.toLowerCase()}${end}`)),
      );
      if (!named) continue;
      const meanings = ["the live table", "the table being published"];
      const [was, now] = hasSeveral ? meanings : meanings.toReversed();
      throw invalid(
        `A check on \`${table.name}\` names \`${named}\`, which is ${was} today. With this change of schemas it would be ${now}. Rewrite or remove that check in the same change.`,
      );
    }
  }
}
