import { route } from "@/lib/access/route";
import { pageOf } from "@/lib/platform/paging";
import { readCalendar } from "@/lib/reliability/calendar";
import { DaysQuery } from "@/lib/reliability/days";
import { CalendarDay } from "@/lib/reliability/views";

export const GET = route(
  {
    summary: "The outcomes of each pipeline on each day",
    role: "viewer",
    query: DaysQuery,
    returns: pageOf(CalendarDay),
  },
  async ({ query }) => ({ items: await readCalendar(query), next: null }),
);
