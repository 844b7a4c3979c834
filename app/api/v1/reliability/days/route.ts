import { route } from "@/lib/access/route";
import { pageOf } from "@/lib/model/common/paging";
import { DayView } from "@/lib/model/reliability/metrics";
import { DaysQuery } from "@/lib/reliability/metrics/days";
import { reliabilityByDay } from "@/lib/reliability/metrics/metrics";

export const GET = route(
  { summary: "The figures for each day", role: "viewer", query: DaysQuery, returns: pageOf(DayView) },
  async ({ query }) => ({ items: await reliabilityByDay(query), next: null }),
);
