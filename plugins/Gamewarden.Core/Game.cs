using System.Text.Json;

namespace Gamewarden.Core;

/// <summary>All that the core needs of a game. The plugin has the real one, and the tests a simulated one.</summary>
public sealed record Game(
    string InstanceId, IWorld World, IHands Hands, IAddons Addons, IData Data, IPlugins Plugins, IIpc Ipc, ICamera Camera);

/// <summary>Only for the framework thread.</summary>
public interface IWorld
{
    event Action<ChatLine> Chatted;

    Pulse Pulse();
    Totals Totals();
    Holdings Holdings();
    GameState State();
    Entity[] Objects();
    Party Party();
    Container Container(string name);
    Fate[] Fates();
    Quests Quests();
    bool IsQuestDone(uint id);
    ActionStatus ActionStatus(string type, uint id, Id target);
    Ref[] DutyActions();
    Aetheryte[] Aetherytes();
    Flag? Flag();
}

/// <summary>Only for the framework thread. A bool says whether the game took the order.</summary>
public interface IHands
{
    void SetTarget(Id id);
    bool Interact(bool needsSight);
    bool UseAction(ActionOrder order);
    bool UseDutyAction(int index);
    bool Teleport(uint aetheryteId, byte subIndex);
    void CancelCast();
    bool Command(string text);
    void SetFlag(Flag flag, bool opensMap, string? title);
    void ClearFlag();

    /// <summary>Only the player sees it.</summary>
    void Tell(string text);
}

/// <summary>Only for the framework thread.</summary>
public interface IAddons
{
    Addon[] List();
    Node[] Tree(string addon);
    AddonValue[] Values(string addon);
    MenuEntry[] Menu(string addon);
    bool Input(InputOrder order);
    void Event(EventOrder order);
    void Callback(string addon, int[] values, bool updatesState);
    void Select(string addon, int index);
}

/// <summary>The game's files and constants. They are not its memory, so any thread may read them.</summary>
public interface IData
{
    string Version { get; }
    string Language { get; }
    IReadOnlyList<string> SheetNames { get; }
    string[] Containers { get; }
    string[] ChatChannels { get; }

    ISheet Open(string sheet, string language);
    IEnumerable<NamedQuest> Quests();
    IEnumerable<NamedAction> Actions(bool isPvP);
    IEnumerable<Place> Places(string kind, Func<string, bool> isWanted);
    IEnumerable<Map> Maps();
    Kin ObjectsLike(uint dataId);
}

public interface ISheet
{
    SheetHeader Header { get; }

    uint IdAt(int index);

    /// <summary>Writes a value for each of the header's fields.</summary>
    void WriteCells(Utf8JsonWriter writer, int index);
}

/// <summary>For any thread.</summary>
public interface IPlugins
{
    /// <summary>An internal name, and whether that plugin is now loaded.</summary>
    event Action<string, bool> Changed;

    PluginInfo[] List();
    Task<Package[]> PackagesAsync(PluginOrder order);
    Task ManageAsync(PluginOrder order);
}

public interface IIpc
{
    bool Exists(string gate);

    /// <summary>Calls a function or an action on this thread, and returns its result as JSON.</summary>
    string Invoke(string gate, params object?[] arguments);

    IDisposable Listen(string gate, Action<string> take);
    IDisposable Provide<T>(string gate, Func<T> answer);

    /// <summary>The answer gets the calling plugin's internal name, as Dalamud knows it, and the arguments.</summary>
    IDisposable Provide(string gate, int arguments, Func<string?, string?[], string> answer);

    void Announce(string gate);
}

public interface ICamera
{
    Task<Picture> CaptureAsync(bool withOverlay, int maxWidth, int maxHeight, CancellationToken cancellation);
}
