using System.Drawing;
using System.Runtime.InteropServices;
using FFXIVClientStructs.FFXIV.Component.GUI;
using Gamewarden.Core;

namespace Gamewarden.Plugin.Adapters;

/// <summary>Fires only events that the game has registered, so that no listener gets one that it cannot handle.</summary>
internal static unsafe partial class AddonEvents
{
    private const int FirstComponentType = 1000;
    private const uint LeftDown = 0x2;
    private const uint LeftUp = 0x4;

    public static AtkComponentBase* ComponentOf(AtkResNode* node) => (int)node->Type >= FirstComponentType ? ((AtkComponentNode*)node)->Component : null;

    public static void Send(AtkUnitBase* addon, EventOrder order, nint gameWindow)
    {
        var nodes = Chosen(addon, order);
        if (order.Kind == "systemMouseClick")
        {
            Click((AtkResNode*)(nodes is [var only] ? only : throw Refusal.Invalid("A real click needs a node.")), gameWindow);
            return;
        }
        var type = order.Kind == "focus" ? AtkEventType.FocusStart : Enum.Parse<AtkEventType>(order.Kind, ignoreCase: true);
        var isForRow = type is AtkEventType.ListItemClick or AtkEventType.ListButtonPress;
        var isInput = type is AtkEventType.InputReceived or AtkEventType.InputNavigation;
        var param = isForRow || isInput ? null : order.Param;
        var found = Listeners(nodes, type, param);
        // A button's events are on its component, and not on the collision node inside it.
        if (found.Count == 0 && order.CollisionIndex is not null)
        {
            found = Listeners([ComponentAround((AtkResNode*)nodes[0])], type, param);
        }
        if (found.DistinctBy(it => it.Node).Count() != 1)
        {
            throw Refusal.NotFound("event_not_registered", $"{found.Count} listeners take that event", "Name one node that does.");
        }
        var source = (AtkResNode*)found[0].Node;
        if (isForRow)
        {
            SendToRow(ComponentOf(source), order.Param, type);
            return;
        }
        // A listener may free the original.
        var (registered, data, middle) = (*(AtkEvent*)found[0].Event, default(AtkEventData), Middle(source));
        if (type is AtkEventType.MouseDown or AtkEventType.MouseUp or AtkEventType.MouseClick)
        {
            (data.MouseData.PosX, data.MouseData.PosY) = ((short)middle.X, (short)middle.Y);
        }
        if (isInput)
        {
            data.InputData.InputId = order.Param ?? throw Refusal.Invalid("`event-param` must be the input's id.");
            data.InputData.State = type == AtkEventType.InputReceived ? InputState.Down : InputState.Repeat;
        }
        registered.Listener->ReceiveEvent(type, (int)registered.Param, &registered, &data);
    }

    private static List<(nint Node, nint Event)> Listeners(nint[] nodes, AtkEventType type, int? param)
    {
        List<(nint Node, nint Event)> found = [];
        foreach (var node in nodes.Where(node => node != 0))
        {
            for (var it = ((AtkResNode*)node)->AtkEventManager.Event; it is not null; it = it->NextEvent)
            {
                if (it->State.EventType == type && it->Listener is not null && (param is null || param == it->Param))
                {
                    found.Add((node, (nint)it));
                }
            }
        }
        return found;
    }

    private static nint ComponentAround(AtkResNode* node)
    {
        while (node is not null && ComponentOf(node) is null)
        {
            node = node->ParentNode;
        }
        return (nint)node;
    }

    private static nint Within(AtkUldManager* scope, uint[] components, uint id)
    {
        var node = scope->SearchNodeById(components is [var outermost, ..] ? outermost : id);
        return node is null || components is [] ? (nint)node : ComponentOf(node) is null ? 0 : Within(&ComponentOf(node)->UldManager, components[1..], id);
    }

    private static void SendToRow(AtkComponentBase* component, int? row, AtkEventType type)
    {
        var list = component is not null && component->GetComponentType() is ComponentType.List or ComponentType.TreeList ? (AtkComponentList*)component : null;
        if (list is null || row is not { } index || index >= list->GetItemCount())
        {
            throw Refusal.Invalid("`event-param` must be a row of a list, from 0.");
        }
        list->DispatchItemEvent(index, type);
    }

    private static nint[] Chosen(AtkUnitBase* addon, EventOrder order)
    {
        var missing = Refusal.NotFound("node_id_not_found", "The window has no such node", "get_addon_tree shows them.");
        return order switch
        {
            { NodeId: { } id } => Within(&addon->UldManager, order.Within, id) is not 0 and var node ? [node] : throw missing,
            { CollisionIndex: { } index } => index < addon->CollisionNodeListCount ? [(nint)addon->CollisionNodeList[index]] : throw missing,
            _ => [.. new Span<nint>(addon->UldManager.NodeList, addon->UldManager.NodeListCount)],
        };
    }

    private static Point Middle(AtkResNode* node)
    {
        var scale = 1f;
        for (var it = node; it is not null; it = it->ParentNode)
        {
            scale *= it->ScaleX;
        }
        return new((int)(node->ScreenX + (node->Width * scale / 2)), (int)(node->ScreenY + (node->Height * scale / 2)));
    }

    /// <summary>Only where the game is what the click would hit.</summary>
    private static void Click(AtkResNode* node, nint gameWindow)
    {
        var point = Middle(node);
        if (!ClientToScreen(gameWindow, &point) || GetForegroundWindow() != gameWindow || WindowFromPoint(*(long*)&point) != gameWindow
            || !SetCursorPos(point.X, point.Y))
        {
            throw Refusal.Failed("input_not_handled", "The game is not in front at that place", "Bring it there, or use mouseClick.");
        }
        MouseEvent(LeftDown, 0, 0, 0, 0);
        MouseEvent(LeftUp, 0, 0, 0, 0);
    }

    [LibraryImport("user32")]
    [return: MarshalAs(UnmanagedType.Bool)]
    private static partial bool ClientToScreen(nint window, Point* point);

    [LibraryImport("user32")]
    private static partial nint GetForegroundWindow();

    [LibraryImport("user32")]
    private static partial nint WindowFromPoint(long point);

    [LibraryImport("user32")]
    [return: MarshalAs(UnmanagedType.Bool)]
    private static partial bool SetCursorPos(int x, int y);

    [LibraryImport("user32", EntryPoint = "mouse_event")]
    private static partial void MouseEvent(uint flags, int x, int y, uint data, nint extra);
}
