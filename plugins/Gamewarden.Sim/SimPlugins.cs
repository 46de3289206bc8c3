using Gamewarden.Core;

namespace Gamewarden.Sim;

/// <summary>Dalamud's plugin list and installer.</summary>
internal sealed class SimPlugins(Scene scene, Func<string, bool, Task> run) : IPlugins
{
    public event Action<string, bool>? Changed;

    public PluginInfo[] List() => scene.Get<PluginInfo[]>("plugins");

    public Task<Package[]> PackagesAsync(PluginOrder order) => Task.FromResult(
        Array.FindAll(scene.Get<Package[]?>("packages") ?? [], it => it.Name.Equals(order.Name, StringComparison.OrdinalIgnoreCase) && it.Version != Find(it.Name)?.Version));

    public async Task ManageAsync(PluginOrder order)
    {
        var (name, action) = (order.Name, order.Action);
        if (action is not ("load" or "enable" or "install") && Find(name)?.IsLoaded == true)
        {
            await SwitchAsync(Find(name)! with { IsLoaded = false });
        }
        if (action == "uninstall")
        {
            scene.Set("plugins", List().Where(it => it.InternalName != name));
        }
        else if (action is not ("unload" or "disable") && Find(name)?.IsLoaded != true)
        {
            var version = (scene.Get<bool?>("updatesFail") == true ? null : order.Version) ?? Find(name)?.Version ?? "1.0.0.0";
            await SwitchAsync(new(name, name, version, true, false));
        }
    }

    private PluginInfo? Find(string name) => List().FirstOrDefault(it => it.InternalName == name);

    private async Task SwitchAsync(PluginInfo plugin)
    {
        scene.Set("plugins", List().Where(it => it.InternalName != plugin.InternalName).Append(plugin));
        await run(plugin.InternalName, plugin.IsLoaded);
        Changed?.Invoke(plugin.InternalName, plugin.IsLoaded);
    }
}
