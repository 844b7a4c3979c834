"use client";

import { Command } from "cmdk";
import { Search } from "lucide-react";
import { useRouter } from "next/navigation";
import { useDeferredValue, useState } from "react";
import { Button } from "@/components/ui/button";
import { ErrorCallout } from "@/components/ui/callout";
import { Dialog } from "@/components/ui/dialog";
import { Input } from "@/components/ui/field";
import { graphHref, useNodeSearch } from "@/lib/client/lineage";
import { NodeIcon } from "./node-link";

function NodeSearch({ onDone }: { onDone(): void }) {
  const router = useRouter();
  const [text, setText] = useState("");
  const found = useNodeSearch(useDeferredValue(text));
  return (
    <Command shouldFilter={false} label="Dataset or job" className="space-y-2">
      <Command.Input asChild autoFocus value={text} onValueChange={setText} placeholder="Any part of a name">
        <Input />
      </Command.Input>
      <ErrorCallout error={found.error} />
      <Command.List className="h-72 overflow-y-auto">
        {found.data && (
          <Command.Empty className="p-4 text-center text-muted">No name holds that text.</Command.Empty>
        )}
        {found.data?.items.map((node) => (
          <Command.Item
            key={node.id}
            value={node.id}
            onSelect={() => {
              router.push(graphHref(node));
              onDone();
            }}
            className="flex cursor-pointer items-center gap-2 rounded-md px-2 py-1.5 data-[selected=true]:bg-hover"
          >
            <NodeIcon type={node.type} />
            <span className="min-w-0">
              <span className="block truncate font-medium">{node.name}</span>
              <span className="block truncate text-muted text-xs">{node.namespace}</span>
            </span>
          </Command.Item>
        ))}
      </Command.List>
    </Command>
  );
}

export function NodePicker() {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button icon={Search} onClick={() => setOpen(true)}>
        Find a dataset or job
      </Button>
      {open && (
        <Dialog title="Show the lineage of" onClose={() => setOpen(false)}>
          <NodeSearch onDone={() => setOpen(false)} />
        </Dialog>
      )}
    </>
  );
}
