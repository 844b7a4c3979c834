"use client";

import { UserPlus } from "lucide-react";
import { useState } from "react";
import { Button } from "@/components/ui/button";
import { Section } from "@/components/ui/card";
import { RelativeTime } from "@/components/ui/relative-time";
import { PagedTable, Td, Th, Tr } from "@/components/ui/table";
import { type InvitationView, type UserView, useSetupState, useUsers } from "@/lib/client/access";
import { useMe } from "@/lib/client/me";
import { AccessBadge } from "./access-badge";
import {
  ActivationDialog,
  EditUserDialog,
  InviteDialog,
  LinkDialog,
  PasswordLinkDialog,
  ROLE_WORDING,
} from "./user-dialogs";

function UserRow({ user, onLink }: { user: UserView; onLink: (invitation: InvitationView) => void }) {
  const isMe = useMe().data?.id === user.id;
  const [open, setOpen] = useState<"edit" | "link" | "activation">();
  const dialog = { user, onClose: () => setOpen(undefined) };
  const deactivated = user.state === "deactivated";
  return (
    <Tr>
      <Td className="wrap-anywhere">
        <div className="flex flex-wrap items-center gap-x-2">
          <span className="font-medium">{user.name}</span>
          {isMe && <span className="text-muted">(you)</span>}
          <AccessBadge state={user.state} />
        </div>
        <div className="text-muted">{user.email}</div>
        {user.singleSignOn && (
          <div className="text-muted text-xs">
            Single sign-on{user.groups.length > 0 && `: ${user.groups.join(", ")}`}
          </div>
        )}
      </Td>
      <Td>{ROLE_WORDING[user.role].label}</Td>
      <Td secondary>
        <RelativeTime time={user.createdAt} />
      </Td>
      <Td>
        <div className="flex justify-end gap-1 max-sm:flex-col">
          <Button size="sm" onClick={() => setOpen("edit")}>
            Edit
          </Button>
          <Button size="sm" disabled={deactivated} onClick={() => setOpen("link")}>
            Password link
          </Button>
          <Button size="sm" onClick={() => setOpen("activation")}>
            {deactivated ? "Reactivate" : "Deactivate"}
          </Button>
        </div>
        {open === "edit" && <EditUserDialog {...dialog} />}
        {open === "link" && <PasswordLinkDialog {...dialog} onLink={onLink} />}
        {open === "activation" && <ActivationDialog {...dialog} />}
      </Td>
    </Tr>
  );
}

export function Users() {
  const users = useUsers();
  const provider = useSetupState().data?.singleSignOn;
  const [inviting, setInviting] = useState(false);
  const [invitation, setInvitation] = useState<InvitationView>();
  return (
    <Section
      title="Users"
      description={
        provider
          ? `Others join when they first sign in with ${provider}, if they have a role there.`
          : "Only these people can sign in."
      }
      actions={
        <Button variant="primary" icon={UserPlus} onClick={() => setInviting(true)}>
          Invite user
        </Button>
      }
    >
      <PagedTable
        query={users}
        label="Users"
        head={
          <>
            <Th>User</Th>
            <Th>Role</Th>
            <Th secondary>Added</Th>
            <Th>
              <span className="sr-only">Actions</span>
            </Th>
          </>
        }
      >
        {(user) => <UserRow key={user.id} user={user} onLink={setInvitation} />}
      </PagedTable>
      {inviting && <InviteDialog onLink={setInvitation} onClose={() => setInviting(false)} />}
      {invitation && <LinkDialog invitation={invitation} onClose={() => setInvitation(undefined)} />}
    </Section>
  );
}
