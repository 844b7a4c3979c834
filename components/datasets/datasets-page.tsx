"use client";

import { useSearchParams } from "next/navigation";
import { NoLineage } from "@/components/lineage/no-lineage";
import { ownerNames } from "@/components/lineage/owners";
import { LineageTabs } from "@/components/lineage/tabs";
import { EmptyState } from "@/components/ui/empty-state";
import { Input, Select } from "@/components/ui/field";
import { formatNumber, plural } from "@/components/ui/format";
import { PageHeader } from "@/components/ui/page-header";
import { setUrlParams } from "@/components/ui/url-state";
import { type NodeState, useDatasetFilters } from "@/lib/client/lineage-details";
import { DatasetTable } from "./dataset-table";

const STATES: Record<NodeState, string> = {
  failed: "Failed or blocked",
  warning: "With a warning",
  pending: "Pending approval",
  running: "Running",
  ok: "Completed or published",
  none: "No run reported",
};
const GATES = { true: "Gated", false: "Not gated" };

export function DatasetsPage() {
  const search = useSearchParams();
  const known = useDatasetFilters().data;
  /** A value from the address is on offer too, so that the field shows what the list is filtered by. */
  const open = (param: string, values: string[] = []) =>
    [...new Set(values.concat(search.get(param) || []))].map((value): [string, string] => [value, value]);
  const choices = [
    { param: "namespace", label: "Namespace", options: open("namespace", known?.namespaces) },
    { param: "owner", label: "Owner", options: open("owner", ownerNames(known?.owners ?? [])) },
    { param: "tag", label: "Tag", options: open("tag", known?.tags) },
    { param: "state", label: "State", options: Object.entries(STATES) },
    { param: "gate", label: "Gate", options: Object.entries(GATES) },
    { param: "pipeline", label: "Pipeline", options: open("pipeline", known?.pipelines) },
  ].map((choice) => ({
    ...choice,
    value: choice.options.find(([value]) => value === search.get(choice.param))?.[0],
  }));
  const filter = {
    q: search.get("q") || undefined,
    ...Object.fromEntries(choices.map(({ param, value }) => [param, value])),
  };
  return (
    <>
      <PageHeader
        title="Lineage"
        description={
          known
            ? `${plural(known.datasets, "dataset")}, ${formatNumber(known.gated)} of them gated.`
            : "Every dataset."
        }
      />
      <LineageTabs />
      <div className="mb-3 grid grid-cols-2 gap-2 sm:flex sm:flex-wrap">
        <Input
          type="search"
          aria-label="Filter by name"
          placeholder="Any part of a name"
          maxLength={1000}
          className="col-span-2 sm:max-w-52"
          defaultValue={filter.q}
          onChange={({ target }) => setUrlParams({ q: target.value || null })}
        />
        {choices.map(({ param, label, options, value = "" }) => (
          <Select
            key={param}
            aria-label={label}
            className="sm:max-w-36"
            value={value}
            onChange={(chosen) => setUrlParams({ [param]: chosen || null })}
            options={options}
          >
            <option value="">Any {param}</option>
          </Select>
        ))}
      </div>
      <DatasetTable
        filter={filter}
        empty={
          Object.values(filter).some(Boolean) ? (
            <EmptyState title="No dataset matches">Widen the filters above.</EmptyState>
          ) : (
            <NoLineage />
          )
        }
      />
    </>
  );
}
