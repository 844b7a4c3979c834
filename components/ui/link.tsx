import Link from "next/link";
import type { ReactNode } from "react";

type LinkProps = { href: string; children: ReactNode };

/** A link within a sentence. */
export const TextLink = (props: LinkProps) => <Link className="link" {...props} />;

/** The name of a thing, as the link to its page. */
export const NameLink = (props: LinkProps) => <Link className="name-link" {...props} />;
