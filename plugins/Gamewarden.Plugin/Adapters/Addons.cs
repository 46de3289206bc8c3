using System.Globalization;
using FFXIVClientStructs.FFXIV.Client.UI;
using FFXIVClientStructs.FFXIV.Client.UI.Agent;
using FFXIVClientStructs.FFXIV.Component.GUI;
using Gamewarden.Core;
using Lumina.Text.ReadOnly;

namespace Gamewarden.Plugin.Adapters;

/// <param name="isOwnWindowOpen">A real click could land on it, and answer a request.</param>
public sealed unsafe class Addons(Services services, Func<bool> isOwnWindowOpen) : IAddons
{
    private const int DeepestNode = 12;
    private const string Aethernet = "TelepotTown";

    public static string Plain(ReadOnlySpan<byte> text) => new ReadOnlySeStringSpan(text).ExtractText();

    public Addon[] List()
    {
        List<Addon> addons = [];
        ref var loaded = ref RaptureAtkUnitManager.Instance()->AllLoadedUnitsList;
        foreach (AtkUnitBase* addon in loaded.Entries[..loaded.Count])
        {
            if (addon is not null)
            {
                addons.Add(new(addon->NameString, addon->IsReady, addon->IsVisible));
            }
        }
        return [.. addons];
    }

    public Node[] Tree(string addon) => Siblings(Find(addon)->RootNode, 1);

    public AddonValue[] Values(string addon) => [.. Find(addon)->AtkValuesSpan.ToArray().Select(Describe).OfType<AddonValue>()];

    public MenuEntry[] Menu(string addon)
    {
        var window = FindShown(addon);
        if (addon == Aethernet)
        {
            var data = AgentTelepotTown.Instance()->Data;
            var names = services.Data.GetExcelSheet<Lumina.Excel.Sheets.PlaceName>();
            var stops = data is null ? [] : data->Entries[..Math.Min(data->AetheryteCount, data->Entries.Length)].ToArray();
            return [.. stops.Index().Where(it => !it.Item.IsLocked && !it.Item.IsUnusable)
                .Select(it => new MenuEntry(it.Index, names.GetRowOrDefault(it.Item.PlaceNameId)?.Name.ExtractText() ?? ""))];
        }
        var menu = addon == "SelectString" ? &((AddonSelectString*)window)->PopupMenu.PopupMenu : &((AddonSelectIconString*)window)->PopupMenu.PopupMenu;
        var entries = new MenuEntry[menu->EntryNames is null ? 0 : menu->EntryCount];
        for (var index = 0; index < entries.Length; index++)
        {
            entries[index] = new(index, Plain(menu->EntryNames[index].AsSpan()));
        }
        return entries;
    }

    public void Select(string addon, int index)
    {
        if (addon == Aethernet)
        {
            AgentTelepotTown.Instance()->TeleportToAetheryte((byte)index);
        }
        else
        {
            FindShown(addon)->FireCallbackInt(index);
        }
    }

    public bool Input(InputOrder order)
    {
        var addon = FindShown(order.Addon);
        var input = new AtkEventData.AtkInputData { InputId = order.Id, State = Enum.Parse<InputState>(order.State, ignoreCase: true) };
        return order.Kind switch
        {
            "dpad" => addon->HandleDPadInput(order.Id, order.Auxiliary),
            "back" => addon->HandleBackButtonInput(order.Id, order.Auxiliary),
            _ => addon->HandleCustomInput(&input),
        };
    }

    public void Event(EventOrder order)
    {
        if (order.Kind == "systemMouseClick" && isOwnWindowOpen())
        {
            throw Refusal.Conflict("input_not_handled", "No real click is made while Gamewarden's window is open", "Use mouseClick.");
        }
        AddonEvents.Send(FindShown(order.Addon), order, services.Interface.UiBuilder.WindowHandlePtr);
    }

    public void Callback(string addon, int[] values, bool updatesState)
    {
        var given = stackalloc AtkValue[values.Length];
        for (var index = 0; index < values.Length; index++)
        {
            given[index] = new() { Type = AtkValueType.Int, Int = values[index] };
        }
        FindShown(addon)->FireCallback((uint)values.Length, given, updatesState);
    }

    private static AddonValue? Describe(AtkValue value, int index)
    {
        var kind = value.Type & AtkValueType.TypeMask;
        if (kind is AtkValueType.String or AtkValueType.ConstString && value.String.HasValue)
        {
            var text = new ReadOnlySeStringSpan(value.String.AsSpan());
            return text.IsEmpty ? null : new(index, text.ToString(), text.ExtractText());
        }
        var number = kind switch
        {
            AtkValueType.Bool => value.Bool ? "true" : "false",
            AtkValueType.Int => value.Int.ToString(CultureInfo.InvariantCulture),
            AtkValueType.UInt => value.UInt.ToString(CultureInfo.InvariantCulture),
            AtkValueType.Float => value.Float.ToString(CultureInfo.InvariantCulture),
            _ => null,
        };
        return number is null ? null : new(index, number, number);
    }

    /// <summary>A parent points at its last child.</summary>
    private static Node[] Siblings(AtkResNode* last, int depth)
    {
        List<Node> nodes = [];
        for (var node = last; node is not null && depth <= DeepestNode; node = node->PrevSiblingNode)
        {
            var component = AddonEvents.ComponentOf(node);
            var children = Siblings(component is null ? node->ChildNode : component->UldManager.RootNode, depth + 1);
            var text = node->Type == NodeType.Text ? Plain(((AtkTextNode*)node)->NodeText.AsSpan()) : null;
            var type = component is null ? node->Type.ToString() : component->GetComponentType().ToString();
            nodes.Add(new(node->NodeId, type, node->IsVisible(), node->X, node->Y, node->Width, node->Height, text, children));
        }
        nodes.Reverse();
        return [.. nodes];
    }

    private AtkUnitBase* Find(string name) => services.Gui.GetAddonByName(name) is { IsReady: true } found
        ? (AtkUnitBase*)found.Address
        : throw Refusal.NotFound("addon_not_ready", "That window is not open", "get_addon_list shows those that are.");

    private AtkUnitBase* FindShown(string name) => Find(name) is var addon && addon->IsVisible
        ? addon
        : throw Refusal.NotFound("addon_not_ready", "That window is hidden");
}
