"use client";

import Link from "next/link";
import { usePathname } from "next/navigation";

/** Links between the pages of one section, drawn as tabs. */
export function PageLinks({ label, pages }: { label: string; pages: { label: string; href: string }[] }) {
  const pathname = usePathname();
  return (
    <nav
      aria-label={label}
      className="mb-5 flex gap-5 overflow-x-auto shadow-[inset_0_-1px_var(--color-line)]"
    >
      {pages.map((page) => (
        <Link
          key={page.href}
          href={page.href}
          aria-current={pathname === page.href ? "page" : undefined}
          className="flex h-9 shrink-0 items-center border-transparent border-b-2 font-medium text-muted -outline-offset-2 hover:text-ink aria-[current]:border-accent aria-[current]:text-ink"
        >
          {page.label}
        </Link>
      ))}
    </nav>
  );
}
