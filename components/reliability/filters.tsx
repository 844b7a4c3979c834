import { useEffect, useRef, useState } from "react";
import { Input, Select } from "@/components/ui/field";
import { setUrlParams } from "@/components/ui/url-state";
import { PipelineFilters } from "./pipeline-filters";
import { ALL_DAYS, DEFAULT_RANGE, isDay, RANGES, type Window } from "./window";

const keyOf = ({ first, last }: Window): string => `${first} ${last}`;

function faultOf({ first, last }: Window): string | undefined {
  if (!isDay(first) || !isDay(last)) return "Give two whole dates, from 1970 to 2199.";
  return first > last ? "The first day is after the last." : undefined;
}

/** A date passes through other dates as it is typed, so the fields keep what was typed, and the address follows. */
function ChosenDays(shown: Window) {
  const [typed, setTyped] = useState<Window>();
  const days = typed ?? shown;
  const fault = faultOf(days);

  // The address follows a moment late. Only a change that was not typed here, such as a click on a chart, resets them.
  const sent = useRef<string[]>([]);
  const address = keyOf(shown);
  useEffect(() => {
    const index = sent.current.indexOf(address);
    sent.current = index < 0 ? [] : sent.current.slice(index + 1);
    if (index < 0) setTyped(undefined);
  }, [address]);

  function change(next: Window) {
    setTyped(next);
    if (faultOf(next)) return;
    sent.current.push(keyOf(next));
    setUrlParams({ from: next.first, to: next.last });
  }

  const dayInput = (end: keyof Window, label: string) => (
    <span className="w-36">
      <Input
        type="date"
        aria-label={label}
        aria-invalid={fault !== undefined}
        min={ALL_DAYS.first}
        max={ALL_DAYS.last}
        value={days[end]}
        onChange={({ target }) => change({ ...days, [end]: target.value })}
      />
    </span>
  );
  return (
    <>
      {dayInput("first", "First day")}
      {dayInput("last", "Last day")}
      <span aria-live="polite" className="text-danger text-xs">
        {fault}
      </span>
    </>
  );
}

type FiltersProps = Window & { range: number | null };

export function Filters({ first, last, range }: FiltersProps) {
  function chooseRange(days: string) {
    if (days === "") setUrlParams({ days: null, from: first, to: last });
    else setUrlParams({ days: Number(days) === DEFAULT_RANGE ? null : days, from: null, to: null });
  }

  return (
    <>
      <PipelineFilters />
      <Select
        aria-label="Window"
        value={range ?? ""}
        onChange={chooseRange}
        options={[...RANGES.map((days) => [days, `Last ${days} days`] as const), ["", "Chosen days"]]}
      />
      {range === null && <ChosenDays first={first} last={last} />}
    </>
  );
}
