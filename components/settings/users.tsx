"use client";

import { UserPlus } from "lucide-react";
import { useState } from "react";
import { Section } from "@/components/ui/card";
import { DialogButton } from "@/components/ui/dialog";
import { PagedTable, Td, TimeTd, Tr } from "@/components/ui/table";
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

function rowOf(user: UserView, isMe: boolean, onLink: (invitation: InvitationView) => void) {
  const deactivated = user.state === "deactivated";
  return (
    <Tr key={user.id}>
      <Td head="User" className="wrap-anywhere">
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
      <Td head="Role">{ROLE_WORDING[user.role].label}</Td>
      <TimeTd head="Added" secondary time={user.createdAt} />
      <Td head={<span className="sr-only">Actions</span>}>
        <div className="flex justify-end gap-1 max-sm:flex-col">
          <DialogButton size="sm" dialog={<EditUserDialog user={user} />}>
            Edit
          </DialogButton>
          <DialogButton
            size="sm"
            disabled={deactivated}
            dialog={<PasswordLinkDialog user={user} onLink={onLink} />}
          >
            Password link
          </DialogButton>
          <DialogButton size="sm" dialog={<ActivationDialog user={user} />}>
            {deactivated ? "Reactivate" : "Deactivate"}
          </DialogButton>
        </div>
      </Td>
    </Tr>
  );
}

export function Users() {
  const users = useUsers();
  const me = useMe().data;
  const provider = useSetupState().data?.singleSignOn;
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
        <DialogButton variant="primary" icon={UserPlus} dialog={<InviteDialog onLink={setInvitation} />}>
          Invite user
        </DialogButton>
      }
    >
      <PagedTable query={users} label="Users">
        {(user) => rowOf(user, user.id === me?.id, setInvitation)}
      </PagedTable>
      {invitation && <LinkDialog invitation={invitation} onClose={() => setInvitation(undefined)} />}
    </Section>
  );
}
