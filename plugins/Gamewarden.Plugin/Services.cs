using Dalamud.IoC;
using Dalamud.Plugin;
using Dalamud.Plugin.Services;

namespace Gamewarden.Plugin;

/// <summary>Dalamud fills these in.</summary>
public sealed class Services
{
    [PluginService] public IDalamudPluginInterface Interface { get; private set; } = null!;
    [PluginService] public IChatGui Chat { get; private set; } = null!;
    [PluginService] public IClientState Client { get; private set; } = null!;
    [PluginService] public ICommandManager Commands { get; private set; } = null!;
    [PluginService] public ICondition Conditions { get; private set; } = null!;
    [PluginService] public IDataManager Data { get; private set; } = null!;
    [PluginService] public IDutyState Duty { get; private set; } = null!;
    [PluginService] public IFateTable Fates { get; private set; } = null!;
    [PluginService] public IFramework Framework { get; private set; } = null!;
    [PluginService] public IGameGui Gui { get; private set; } = null!;
    [PluginService] public IGameInventory Inventory { get; private set; } = null!;
    [PluginService] public INotificationManager Notifications { get; private set; } = null!;
    [PluginService] public IObjectTable Objects { get; private set; } = null!;
    [PluginService] public IPartyList Party { get; private set; } = null!;
    [PluginService] public IPlayerState Player { get; private set; } = null!;
    [PluginService] public IPluginLog Log { get; private set; } = null!;
    [PluginService] public ITargetManager Targets { get; private set; } = null!;
    [PluginService] public ITextureProvider Textures { get; private set; } = null!;
    [PluginService] public ITextureReadbackProvider Readback { get; private set; } = null!;
}
