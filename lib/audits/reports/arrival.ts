import { groupBy } from "@/lib/model/common/group-by";

type Dated = { at: Date; receivedAt: Date };

/**
 * Nothing was checked after it arrived, whatever the sender's clock says, and a time that lay ahead would outrank
 * every later result. Those of one subject that arrive together keep their order, a millisecond apart.
 */
export function noLaterThanArrival<Item extends Dated>(
  items: readonly Item[],
  subjectOf: (item: Item) => string,
): Item[] {
  const ahead = items.filter(({ at, receivedAt }) => at > receivedAt);
  const moved = new Map<Item, Item>();
  for (const together of groupBy(ahead, (item) => `${+item.receivedAt} ${subjectOf(item)}`).values()) {
    const latestFirst = together.toSorted((a, b) => +b.at - +a.at);
    for (const [rank, same] of [...groupBy(latestFirst, ({ at }) => +at).values()].entries())
      for (const item of same) moved.set(item, { ...item, at: new Date(+item.receivedAt - rank) });
  }
  return items.map((item) => moved.get(item) ?? item);
}
