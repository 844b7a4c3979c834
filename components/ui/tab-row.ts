/** The look that tabs and the links between a section's pages share. */
export const TAB_ROW = "relative mb-5 flex gap-5 overflow-x-auto shadow-[inset_0_-1px_var(--color-line)]";
export const TAB =
  "flex h-9 shrink-0 items-center gap-1.5 border-transparent border-b-2 font-medium text-muted -outline-offset-2 hover:text-ink aria-selected:border-accent aria-selected:text-ink aria-[current]:border-accent aria-[current]:text-ink";

/** A ref for the current tab, which on a phone may lie past the edge. `scrollIntoView` would move the page too. */
export function revealTab(tab: HTMLElement | null): void {
  const row = tab?.parentElement;
  if (tab && row) row.scrollLeft = tab.offsetLeft - (row.clientWidth - tab.offsetWidth) / 2;
}
