"""Code actions as commands, for a client without `codeActionLiteralSupport`."""

from functools import partial

from lsprotocol import types

from bigolens.lsp.protocol import Failure, Protocol

_APPLY_EDIT = "bigolens.lsp.applyEdit"


def register(protocol: Protocol) -> None:
    protocol.fm.commands[_APPLY_EDIT] = partial(_apply_edit, protocol)


def as_commands(protocol: Protocol, actions: list[types.CodeAction]) -> list[types.Command]:
    """An edit becomes a command that has the server send it back, if the client takes edits that way."""
    return [
        action.command or types.Command(action.title, _APPLY_EDIT, arguments=[action.edit])
        for action in actions
        if action.command or protocol.supports("workspace.apply_edit")
    ]


async def _apply_edit(protocol: Protocol, params: types.ExecuteCommandParams) -> dict[str, str]:
    given = next(iter(params.arguments or ()), None)
    if not isinstance(given, dict) or "changes" not in given:
        raise Failure(f"{_APPLY_EDIT} needs the edit of a code action.")
    edit = protocol._converter.structure(given, types.WorkspaceEdit)
    reply = await protocol.send_request_async(types.WORKSPACE_APPLY_EDIT, types.ApplyWorkspaceEditParams(edit))
    if not reply.applied:
        raise Failure(f"The editor did not apply the edit: {reply.failure_reason or 'it gave no reason'}.")
    return {"message": ""}
