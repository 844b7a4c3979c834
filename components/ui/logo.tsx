export function Logo() {
  return (
    <span className="inline-flex items-center gap-2 font-semibold text-base tracking-tight">
      <svg aria-hidden="true" viewBox="0 0 32 32" className="size-6">
        <rect width="32" height="32" rx="8" className="fill-accent-solid" />
        <path
          d="M8 9.5h16M8 16.5q4-3.5 8 0t8 0M8 22.5q4-3.5 8 0t8 0"
          className="fill-none stroke-white"
          strokeWidth="2.5"
          strokeLinecap="round"
          strokeLinejoin="round"
        />
      </svg>
      Tidegate
    </span>
  );
}
