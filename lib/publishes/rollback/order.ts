/** Puts each name after those that it needs, and otherwise keeps the order. A cycle is cut where it closes. */
export function upstreamFirst(needs: ReadonlyMap<string, ReadonlySet<string>>): string[] {
  const visited = new Set<string>();
  const ordered: string[] = [];
  function visit(name: string): void {
    const needed = needs.get(name);
    if (!needed || visited.has(name)) return;
    visited.add(name);
    for (const other of needed) visit(other);
    ordered.push(name);
  }
  for (const name of needs.keys()) visit(name);
  return ordered;
}
