/** A value from the data. NULL and the empty text must not look like each other, or like nothing. */
export function Value({ value }: { value: string | null }) {
  if (!value) return <span className="font-sans italic">{value === null ? "NULL" : "empty"}</span>;
  return <span className="wrap-anywhere whitespace-pre-wrap">{value.replaceAll("\n", "↵")}</span>;
}

export function ValueChange({ before, after }: { before: string | null; after: string | null }) {
  return (
    <>
      <del className="inline-block rounded bg-danger-soft px-1 text-danger no-underline">
        <Value value={before} />
      </del>
      <span className="px-1 text-muted">→</span>
      <ins className="inline-block rounded bg-success-soft px-1 text-success no-underline">
        <Value value={after} />
      </ins>
    </>
  );
}
