import { ArrowRight } from "lucide-react";
import type { WatermarkMove } from "@/lib/client/watermarks";

export function WatermarkValue({ value }: { value: WatermarkMove["to"] }) {
  if (value === null) return <span className="whitespace-nowrap text-muted">Not set</span>;
  return <span className="wrap-anywhere font-mono text-xs">{value}</span>;
}

export function Movement({ from, to }: Pick<WatermarkMove, "from" | "to">) {
  return (
    <span className="inline-flex flex-wrap items-center gap-x-1.5">
      <WatermarkValue value={from} />
      <ArrowRight role="img" aria-label="to" className="size-3 shrink-0 text-muted" />
      <WatermarkValue value={to} />
    </span>
  );
}
