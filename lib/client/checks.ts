import { queryString } from "./http";

/** A check is known by these. `namespace` stands in for the pipeline where a dataset has none. */
export type CheckName = {
  pipeline: string | null;
  namespace?: string | null;
  table: string | null;
  name: string;
};

const paramsOf = ({ pipeline, namespace, table, name }: CheckName) => ({
  pipeline,
  namespace: pipeline ? null : namespace,
  table,
  name,
});

export const checkHref = (check: CheckName): string => `/reliability/check${queryString(paramsOf(check))}`;
