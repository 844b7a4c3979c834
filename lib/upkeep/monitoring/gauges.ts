import { Gauge, type Registry } from "prom-client";

export type Labels = Record<string, string>;
export type Sample = [labels: Labels, value: number | null];

/** A null value is left out, so that "no data" never reads as 0. */
export function addGauge(registry: Registry, name: string, help: string, samples: readonly Sample[]): void {
  const known = samples.filter((sample): sample is [Labels, number] => sample[1] !== null);
  if (known.length === 0) return;
  const labelNames = [...new Set(known.flatMap(([labels]) => Object.keys(labels)))];
  const gauge = new Gauge({ name: `tidegate_${name}`, help, labelNames, registers: [registry] });
  for (const [labels, value] of known) gauge.set(labels, value);
}
