using System.Collections;
using System.Reflection;
using Dalamud.Plugin;
using Dalamud.Plugin.Internal.Types.Manifest;
using Gamewarden.Core;

namespace Gamewarden.Plugin.Adapters;

/// <summary>
/// All reflection into Dalamud. It has no public way to load or install plugins. Every member's name here is a constant, and a
/// package is always one that Dalamud's own repositories list.
/// </summary>
internal sealed class DalamudInternals
{
    private const int KnownApiLevel = 15;

    private static readonly Assembly Dalamud = typeof(IDalamudPluginInterface).Assembly;

    private readonly object manager;

    public DalamudInternals()
    {
        if (Dalamud.GetName().Version?.Major is var level and not KnownApiLevel)
        {
            throw Refusal.Failed("operation_failed", $"Plugins can be managed on Dalamud's API {KnownApiLevel}, and this is {level}", "Update Gamewarden.");
        }
        manager = Service("Dalamud.Plugin.Internal.PluginManager");
    }

    /// <summary>Each with Dalamud's own handle on it.</summary>
    public async Task<(Package Package, object Handle)[]> OffersAsync(PluginOrder order)
    {
        if (Offers(order) is [_, ..] known)
        {
            return known;
        }
        await (Task)Call(manager, "ReloadAllReposAsync")!;
        return Offers(order);
    }

    public async Task ManageAsync(PluginOrder order)
    {
        try
        {
            await (order.Action is "install" or "update" ? FetchAsync(order) : SwitchAsync(Installed(order.Name), order));
        }
        catch (Exception error) when (error is not Refusal)
        {
            throw Refusal.Failed("operation_failed", $"Dalamud says: {error.GetBaseException().Message}", "/xllog has more.");
        }
    }

    private static object Service(string type) =>
        Dalamud.GetType("Dalamud.Service`1", throwOnError: true)!.MakeGenericType(Dalamud.GetType(type, throwOnError: true)!).GetMethod("Get")!.Invoke(null, null)!;

    private static T Get<T>(object owner, string property) =>
        (T)(owner.GetType().GetProperties().FirstOrDefault(it => it.Name == property) ?? throw new MissingMemberException(property)).GetValue(owner)!;

    /// <summary>Optional parameters that are left out get their defaults.</summary>
    private static object? Call(object owner, string name, params object?[] arguments)
    {
        var method = owner.GetType().GetMethod(name) ?? throw new MissingMethodException(name);
        var defaults = method.GetParameters().Skip(arguments.Length).Select(it => it.DefaultValue);
        return method.Invoke(owner, BindingFlags.DoNotWrapExceptions, null, [.. arguments, .. defaults], null);
    }

    private static bool IsNamed(IPluginManifest manifest, string name) => manifest.InternalName.Equals(name, StringComparison.OrdinalIgnoreCase);

    private static async Task SwitchAsync(object plugin, PluginOrder order)
    {
        if (order.Action is "enable" or "disable" or "uninstall")
        {
            if (!Get<bool>(plugin, "IsInDefaultProfile"))
            {
                throw Refusal.Conflict("operation_failed", "The plugin is in a collection, which decides whether it runs", "Use /xlplugins.");
            }
            var profile = Get<object>(Service("Dalamud.Plugin.Internal.Profiles.ProfileManager"), "DefaultProfile");
            await (Task)Call(profile, "AddOrUpdateAsync", Get<Guid>(plugin, "EffectiveWorkingPluginId"), order.Name, order.Action == "enable", false)!;
        }
        // Before unloading, which may be of this very code. Dalamud deletes the files at its next start.
        if (order.Action == "uninstall")
        {
            Call(plugin, "ScheduleDeletion", true);
        }
        await ((order.Action, Get<bool>(plugin, "IsLoaded")) switch
        {
            ("reload", _) => (Task)Call(plugin, "ReloadAsync")!,
            ("load" or "enable", false) => (Task)Call(plugin, "LoadAsync", PluginLoadReason.Installer)!,
            ("unload" or "disable" or "uninstall", true) => (Task)Call(plugin, "UnloadAsync")!,
            _ => Task.CompletedTask,
        });
        if (order.Action == "uninstall" && Get<object>(plugin, "State").ToString() == "Unloaded")
        {
            Call(Service("Dalamud.Plugin.Internal.PluginManager"), "RemovePlugin", plugin);
        }
    }

    private IEnumerable<object> All(string list) => Get<IEnumerable>(manager, list).Cast<object>();

    private object Installed(string name) => All("InstalledPlugins").Where(it => Get<string>(it, "InternalName") == name).MaxBy(it => Get<bool>(it, "IsLoaded"))
        ?? throw Refusal.NotFound("plugin_not_found", "The plugin is no longer installed");

    private (Package Package, object Handle)[] Offers(PluginOrder order)
    {
        var isUpdate = order.Action == "update";
        var offers = isUpdate
            ? All("UpdatablePlugins").Where(it => Get<bool>(it, "UseTesting") == order.UseTesting).Select(it => (Get<IPluginManifest>(it, "UpdateManifest"), it))
            : All("AvailablePlugins").Select(it => ((IPluginManifest)it, it))
                .Where(it => order.UseTesting ? (bool)Call(manager, "CanUseTesting", it.it)! : !it.Item1.IsTestingExclusive);
        return [.. offers.Where(it => IsNamed(it.Item1, order.Name)).Select(offer =>
        {
            var (manifest, handle) = offer;
            var version = order.UseTesting ? manifest.TestingAssemblyVersion : manifest.AssemblyVersion;
            var repository = Get<string>(Get<object>(manifest, "SourceRepo"), "PluginMasterUrl");
            var link = Get<string>(manifest, order.UseTesting ? "DownloadLinkTesting" : "DownloadLinkInstall");
            return (new Package(manifest.InternalName, version?.ToString() ?? "", repository, link), handle);
        })];
    }

    private async Task FetchAsync(PluginOrder order)
    {
        if (Offers(order) is not [var (package, handle)] || package.Version != order.Version)
        {
            throw Refusal.Conflict("package_not_found", "The repositories have changed since the call was checked, so nothing was done");
        }
        if (order.Action == "install")
        {
            await (Task)Call(manager, "InstallPluginAsync", handle, order.UseTesting, PluginLoadReason.Installer)!;
            return;
        }
        var updating = (Task)Call(manager, "UpdateSinglePluginAsync", handle, true, false)!;
        await updating;
        if (Get<object>(Get<object>(updating, "Result"), "Status").ToString() is var status and not "Success")
        {
            throw Refusal.Failed("update_failed", $"Dalamud says {status}", "/xllog has more.");
        }
    }
}
