"use client";

import { BellOff, CircleCheck, CircleX, Clock, History } from "lucide-react";
import Link from "next/link";
import { Badge } from "@/components/ui/badge";
import { EmptyState } from "@/components/ui/empty-state";
import { Prose } from "@/components/ui/prose";
import { LoadMore, QueryState } from "@/components/ui/query-state";
import { RelativeTime } from "@/components/ui/relative-time";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import { type DeliveryView, useDeliveries } from "@/lib/client/alerts";

const LOOKS = {
  queued: { tone: "accent", icon: Clock, label: "Queued" },
  sent: { tone: "success", icon: CircleCheck, label: "Sent" },
  failed: { tone: "danger", icon: CircleX, label: "Failed" },
  muted: { tone: "neutral", icon: BellOff, label: "Muted" },
  overtaken: { tone: "neutral", icon: History, label: "Overtaken" },
} as const;

function DeliveryRow({ delivery }: { delivery: DeliveryView }) {
  const { tone, icon: Icon, label } = LOOKS[delivery.state];
  return (
    <Tr className="*:align-top">
      <Td className="wrap-anywhere">
        <Link href={new URL(delivery.url).pathname} className="name-link">
          {delivery.title}
        </Link>
        <p className="text-muted text-xs">
          <Prose text={delivery.detail} />
        </p>
      </Td>
      <Td className="wrap-anywhere min-w-32">
        <Badge tone={tone}>
          <Icon aria-hidden className="-ml-0.5 size-3" />
          {label}
        </Badge>
        <p className="text-muted text-xs">
          <Prose text={delivery.outcome ?? ""} />
        </p>
      </Td>
      <Td numeric secondary>
        {delivery.attempts}
      </Td>
      <Td numeric secondary className="text-muted">
        <RelativeTime time={delivery.at} />
      </Td>
    </Tr>
  );
}

export function DeliveryLog({ name }: { name: string }) {
  const deliveries = useDeliveries(name);
  const head = (
    <>
      <Th>Alert</Th>
      <Th>Delivery</Th>
      <Th numeric secondary>
        Attempts
      </Th>
      <Th numeric secondary>
        Raised
      </Th>
    </>
  );
  return (
    <div className="border-t">
      <QueryState query={deliveries} empty={<EmptyState title="No alerts in the last 30 days" />}>
        {(items) => (
          <Table label={`Deliveries to ${name}`} head={head}>
            {items.map((delivery) => (
              <DeliveryRow key={delivery.id} delivery={delivery} />
            ))}
          </Table>
        )}
      </QueryState>
      <LoadMore query={deliveries} />
    </div>
  );
}
