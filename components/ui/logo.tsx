export function Logo() {
  return (
    <span className="inline-flex items-center gap-2 font-semibold text-base tracking-tight">
      <svg aria-hidden="true" viewBox="0 0 32 32" className="size-6">
        <rect width="32" height="32" rx="8" className="fill-accent-solid" />
        <path
          d="M8 17V9h16v8M16 9v7M7 23c3-3 6-3 9-1s6 2 9-1"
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
