import { route } from "@/lib/access/route";
import { readDataset } from "@/lib/lineage/details/dataset";
import { DatasetView, NameQuery } from "@/lib/model/lineage/details";

export const GET = route(
  { summary: "Read a dataset, with its history", role: "viewer", query: NameQuery, returns: DatasetView },
  ({ query }) => readDataset(query),
);
