using System.Text.Json;
using System.Text.RegularExpressions;

namespace Gamewarden.Core;

/// <summary>A plugin that a tool needs, or is better with.</summary>
public sealed record Need(string Plugin, string Name, string Repo, bool Needed, bool Installed, bool Outdated, string Reason, string? Without);

public sealed record DependencyState(string Tool, string? Plugin, string State, string Message, Need[] Install);

/// <summary>A tool that a plugin's jobs use.</summary>
public sealed partial record Dependency(string Tool, string? Plugin, string? Name, string? Repo, string? MinVersion)
{
    private const int Most = 64;

    private static readonly Need Vnavmesh = new("vnavmesh", "vnavmesh", "https://puni.sh/api/repository/veyn", true, false, false, "It walks.", null);

    private static readonly Need Lifestream = new(
        "Lifestream", "Lifestream", "https://github.com/NightmareXIV/MyDalamudPlugins/raw/main/pluginmaster.json", false, false, false,
        "It travels to homes, inns and aethernet stops.", "The player is asked to go there.");

    private static readonly Dictionary<string, Need[]> Helpers = new()
    {
        ["navigate_to"] = [Vnavmesh with { Needed = false, Without = "The place is flagged on the map, and the player walks." }, Lifestream],
        ["move_to_entity"] = [Vnavmesh],
        ["move_to_nearby_interactable"] = [Vnavmesh],
        ["teleport_to_aetheryte"] = [Lifestream with { Without = "Only attuned aetherytes can be reached." }],
    };

    public static Dependency[] Parse(JsonElement given)
    {
        var all = given.Find("tools")?.As<Dependency[]>() ?? [];
        if (all.Length > Most || all.DistinctBy(it => GuestTool.CheckName(it?.Tool)).Count() < all.Length)
        {
            throw Refusal.Invalid($"Declare at most {Most} tools, each once.");
        }
        return all.FirstOrDefault(it => !it.IsSound()) is not { } wrong ? all : throw Refusal.Invalid(
            $"{wrong.Tool}: a built-in tool has only \"tool\". Another plugin's also needs \"plugin\", \"name\", "
            + "\"repo\" (an https address, or official) and \"minVersion\" (such as 1.2.0).");
    }

    public DependencyState Check(PluginInfo[] plugins, Policy? policy, Func<string, Guest?> guestOf)
    {
        PluginInfo? Installed(string name) =>
            plugins.Where(it => it.InternalName.Equals(name, StringComparison.OrdinalIgnoreCase)).MaxBy(it => it.IsLoaded);
        DependencyState Is(string state, string message, params Need[] install) => new(Tool, Plugin, state, message, install);

        if (Plugin is null)
        {
            Need[] lacking = [.. Helpers.GetValueOrDefault(Tool, []).Where(it => Installed(it.Plugin)?.IsLoaded != true)
                .Select(it => it with { Installed = Installed(it.Plugin) is not null })];
            var tool = policy?.Tools.FirstOrDefault(it => it.Tool == Tool && it.Toolset is "xiv" or "jobs");
            var hints = string.Join(" ", lacking.Select(it => $"{it.Name} is {(it.Installed ? "switched off" : "not installed")}. {it.Without}".TrimEnd()));
            return policy is not null && tool is null ? Is("tool_missing", "Gamewarden has no such tool.")
                : lacking.Any(it => it.Needed) ? Is("needs_plugin", hints, lacking)
                : tool?.Mode == "deny" ? Is("not_enabled", tool.Because, lacking)
                : Is("ok", hints, lacking);
        }
        var (found, guest) = (Installed(Plugin), guestOf(Plugin));
        var isOutdated = found is not null && Padded(found.Version) < Padded(MinVersion);
        var need = new Need(Plugin, Name ?? Plugin, Repo ?? "", true, found is not null, isOutdated, $"It offers {Tool}.", null);
        return found is null ? Is("plugin_missing", $"{Name} is not installed.", need)
            : isOutdated ? Is("plugin_outdated", $"{Name} {found.Version} is older than {MinVersion}.", need)
            : !found.IsLoaded ? Is("plugin_not_loaded", $"{Name} is switched off.", need)
            : guest?.Tools.ContainsKey(Tool) != true ? Is("tool_missing", $"{Name} does not offer it.")
            : guest.State != "enabled" ? Is("not_enabled", $"{Name} is not enabled in Gamewarden.")
            : Is("ok", "");
    }

    /// <summary>To .NET, 1.2 is older than 1.2.0.0.</summary>
    private static Version? Padded(string? text) => Version.TryParse(text?.Contains('.') == true ? text : $"{text}.0", out var it)
        ? new(it.Major, it.Minor, Math.Max(it.Build, 0), Math.Max(it.Revision, 0))
        : null;

    [GeneratedRegex(@"^[A-Za-z0-9._-]{1,64}\z")]
    private static partial Regex PluginPattern();

    private bool IsSound() => (Plugin ?? Name ?? Repo ?? MinVersion) is null
        || (PluginPattern().IsMatch(Plugin ?? "") && !string.IsNullOrWhiteSpace(Name) && Padded(MinVersion) is not null
            && (Repo == "official" || (Uri.TryCreate(Repo, UriKind.Absolute, out var address) && address.Scheme == Uri.UriSchemeHttps)));
}
