using Dalamud.Plugin;
using Gamewarden.Core;

namespace Gamewarden.Plugin.Adapters;

public sealed class Plugins : IPlugins, IDisposable
{
    private readonly IDalamudPluginInterface dalamud;

    public Plugins(Services services)
    {
        dalamud = services.Interface;
        dalamud.ActivePluginsChanged += OnChanged;
    }

    public event Action<string, bool>? Changed;

    public void Dispose() => dalamud.ActivePluginsChanged -= OnChanged;

    public PluginInfo[] List() => [.. dalamud.InstalledPlugins.Select(it => new PluginInfo(it.InternalName, it.Name, it.Version.ToString(), it.IsLoaded, it.IsDev)
    {
        Details = new()
        {
            ["isOutdated"] = it.IsOutdated,
            ["isTesting"] = it.IsTesting,
            ["isThirdParty"] = it.IsThirdParty,
            ["isOrphaned"] = it.IsOrphaned,
            ["isDecommissioned"] = it.IsDecommissioned,
            ["isBanned"] = it.IsBanned,
            ["hasMainUi"] = it.HasMainUi,
            ["hasConfigUi"] = it.HasConfigUi,
            ["author"] = it.Manifest.Author ?? "",
            ["description"] = it.Manifest.Description ?? "",
            ["punchline"] = it.Manifest.Punchline ?? "",
            ["dalamudApiLevel"] = it.Manifest.DalamudApiLevel,
            ["repositoryUrl"] = it.Manifest.RepoUrl ?? "",
            ["installedFromUrl"] = Public(it.Manifest.InstalledFromUrl),
            ["scheduledForDeletion"] = it.Manifest.ScheduledForDeletion,
            ["workingPluginId"] = it.Manifest.WorkingPluginId,
            ["canUnloadAsync"] = it.Manifest.CanUnloadAsync,
            ["supportsProfiles"] = it.Manifest.SupportsProfiles,
            ["tags"] = it.Manifest.Tags ?? [],
        },
    })];

    public async Task<Package[]> PackagesAsync(PluginOrder order) => [.. (await new DalamudInternals().OffersAsync(order))
        .Select(it => it.Package with { Repository = Public(it.Package.Repository), SourceUrl = Public(it.Package.SourceUrl) })];

    public Task ManageAsync(PluginOrder order) => new DalamudInternals().ManageAsync(order);

    /// <summary>A private repository's address can hold a token.</summary>
    private static string Public(string? address) => Uri.TryCreate(address, UriKind.Absolute, out var uri)
        ? uri.GetComponents(UriComponents.SchemeAndServer | UriComponents.Path, UriFormat.UriEscaped)
        : address ?? "";

    private void OnChanged(IActivePluginsChangedEventArgs change)
    {
        foreach (var name in change.Kind is PluginListInvalidationKind.Loaded or PluginListInvalidationKind.Unloaded ? change.AffectedInternalNames : [])
        {
            Changed?.Invoke(name, change.Kind == PluginListInvalidationKind.Loaded);
        }
    }
}
