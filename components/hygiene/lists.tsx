"use client";

import Link from "next/link";
import { Card, Section } from "@/components/ui/card";
import { EmptyState } from "@/components/ui/empty-state";
import { Prose } from "@/components/ui/prose";
import { LoadMore, QueryState } from "@/components/ui/query-state";
import { RelativeTime } from "@/components/ui/relative-time";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import { usePastRetention, useUnownedBranches } from "@/lib/client/hygiene";
import { publishHref } from "@/lib/client/publishes";

export function PastRetention({ count }: { count: number }) {
  const query = usePastRetention();
  const head = (
    <>
      <Th>Publish</Th>
      <Th secondary>Store</Th>
      <Th secondary>Released</Th>
      <Th>Why it is still there</Th>
    </>
  );
  return (
    <Section
      title="Past retention"
      count={count}
      description="Released, but still in the store. Tidegate tries again every ten minutes."
    >
      <Card>
        <QueryState
          query={query}
          empty={<EmptyState title="Everything that was released has been removed" />}
        >
          {(items) => (
            <Table label="Past retention" head={head}>
              {items.map(({ publishId, pipeline, key, store, branch, version, releasedAt, fault }) => (
                <Tr key={publishId}>
                  <Td className="wrap-anywhere">
                    <Link href={publishHref(publishId)} className="name-link">
                      {pipeline} / {key}
                    </Link>
                    <p className="font-mono text-muted text-xs">{version ?? branch}</p>
                  </Td>
                  <Td secondary>{store}</Td>
                  <Td secondary className="whitespace-nowrap">
                    <RelativeTime time={releasedAt} />
                  </Td>
                  <Td className="wrap-anywhere w-1/2">
                    <Prose text={fault ?? "Its removal is about to start."} />
                  </Td>
                </Tr>
              ))}
            </Table>
          )}
        </QueryState>
        <LoadMore query={query} />
      </Card>
    </Section>
  );
}

export function UnownedBranches({ count }: { count: number }) {
  const query = useUnownedBranches();
  const head = (
    <>
      <Th>Branch</Th>
      <Th>Store</Th>
      <Th secondary>First seen</Th>
    </>
  );
  return (
    <Section
      title="Owned by no publish"
      count={count}
      description="Tidegate removes only what it has a record of making. Delete these in the store if nobody needs them."
    >
      <Card>
        <QueryState query={query} empty={<EmptyState title="No such branch was found" />}>
          {(items) => (
            <Table label="Unowned branches" head={head}>
              {items.map(({ store, name, firstSeenAt }) => (
                <Tr key={`${store} ${name}`}>
                  <Td className="wrap-anywhere font-mono text-xs">{name}</Td>
                  <Td>{store}</Td>
                  <Td secondary>
                    <RelativeTime time={firstSeenAt} />
                  </Td>
                </Tr>
              ))}
            </Table>
          )}
        </QueryState>
        <LoadMore query={query} />
      </Card>
    </Section>
  );
}
