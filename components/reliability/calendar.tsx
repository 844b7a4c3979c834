import clsx from "clsx";
import { Check, ShieldX, X } from "lucide-react";
import { plural } from "@/components/ui/format";
import { QuerySection } from "@/components/ui/query-state";
import { useNow } from "@/components/ui/relative-time";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import { TONE_SURFACE, TONE_TEXT } from "@/components/ui/tone";
import { type CalendarDay, type Scope, useCalendar } from "@/lib/client/reliability";
import { PipelineLink, type Rows, RowsLink } from "./links";
import { NONE } from "./rate-rows";
import { boundsOf, daysIn, formatDay, formatWindow, lastDaysOf, type Window } from "./window";

const MAX_DAYS = 92;
const DAYS_PER_LABEL = 7;

const LOOKS = {
  good: { label: "Published or passed", Icon: Check, classes: [TONE_SURFACE.success, TONE_TEXT.success] },
  stopped: { label: "Bad load stopped", Icon: ShieldX, classes: [TONE_SURFACE.danger, TONE_TEXT.danger] },
  bad: { label: "Bad in production", Icon: X, classes: ["border-transparent bg-danger-solid text-white"] },
};

/** The worst of the day, and the rows that show it. */
function outcomeOf(day: CalendarDay): [keyof typeof LOOKS, Rows] {
  if (day.failedChecks) return ["bad", "results"];
  if (day.gotThrough) return ["bad", "bad-loads"];
  if (day.stopped) return ["stopped", "bad-loads"];
  return ["good", day.published ? "publishes" : "results"];
}

function describe({ day, published, stopped, gotThrough, checks, failedChecks }: CalendarDay): string {
  const parts = [
    published && `${published} published`,
    stopped && `${stopped} stopped`,
    gotThrough && `${gotThrough} got through`,
    checks && `${failedChecks} of ${plural(checks, "reported check")} failed`,
  ];
  return `${formatDay(day)}: ${parts.filter(Boolean).join(", ")}`;
}

function Mark({ outcome }: { outcome: keyof typeof LOOKS }) {
  const { Icon, classes } = LOOKS[outcome];
  return (
    <span className={clsx("grid size-6 place-items-center rounded-sm border", classes)}>
      <Icon aria-hidden className="size-3.5" />
    </span>
  );
}

function Cell({ day }: { day: CalendarDay | undefined }) {
  if (!day) return <span className="block size-6 rounded-sm bg-subtle" />;
  const [outcome, rows] = outcomeOf(day);
  const narrow = { pipeline: day.pipeline, days: null, from: day.day, to: day.day };
  return (
    <RowsLink
      rows={rows}
      narrow={narrow}
      title={describe(day)}
      aria-label={describe(day)}
      className="block w-fit"
    >
      <Mark outcome={outcome} />
    </RowsLink>
  );
}

/** Where the days do not all fit, the latest are the ones to see. */
function scrollToEnd(lastHeading: HTMLElement | null): void {
  const frame = lastHeading?.closest("table")?.parentElement;
  frame?.scrollTo({ left: frame.scrollWidth });
}

function Grid({ days, items }: { days: string[]; items: CalendarDay[] }) {
  const cells = new Map(items.map((item) => [`${item.pipeline} ${item.day}`, item]));
  const head = (
    <>
      <Th className="sticky left-0 z-10 w-full bg-subtle">Pipeline</Th>
      {days.map((day, index) => (
        <th
          key={day}
          scope="col"
          ref={index === days.length - 1 ? scrollToEnd : undefined}
          className="relative font-medium text-muted text-xs"
        >
          <span
            className={
              (days.length - index) % DAYS_PER_LABEL === 0 || (index === 0 && days.length < DAYS_PER_LABEL)
                ? "absolute top-1.5 left-px whitespace-nowrap"
                : "sr-only"
            }
          >
            {formatDay(day)}
          </span>
        </th>
      ))}
    </>
  );
  return (
    <Table label="Outcomes by day" head={head} csv={items}>
      {[...new Set(items.map(({ pipeline }) => pipeline))].map((pipeline) => (
        <Tr key={pipeline}>
          <Td className="sticky left-0 bg-surface">
            <PipelineLink pipeline={pipeline} sample={false} />
          </Td>
          {days.map((day) => (
            <td key={day} className="px-px last:pr-4">
              <Cell day={cells.get(`${pipeline} ${day}`)} />
            </td>
          ))}
        </Tr>
      ))}
    </Table>
  );
}

export function Calendar({ scope, window }: { scope: Scope; window: Window }) {
  const shown = lastDaysOf(window, MAX_DAYS, useNow());
  const query = useCalendar({ ...scope, ...boundsOf(shown) });
  const legend = (["good", "stopped", "bad"] as const).map((outcome) => (
    <span key={outcome} className="ml-2 flex items-center gap-1.5 text-muted text-xs">
      <Mark outcome={outcome} />
      {LOOKS[outcome].label}
    </span>
  ));
  return (
    <QuerySection
      title="Calendar"
      description={shown !== window && `${MAX_DAYS} days of the window: ${formatWindow(shown)}.`}
      actions={legend}
      query={query}
      empty={NONE}
    >
      {({ items }) => <Grid days={daysIn(shown)} items={items} />}
    </QuerySection>
  );
}
