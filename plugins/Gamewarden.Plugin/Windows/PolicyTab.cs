using System.Text.Json;
using Dalamud.Bindings.ImGui;
using Dalamud.Interface.Utility.Raii;
using Gamewarden.Core;

namespace Gamewarden.Plugin.Windows;

internal sealed class PolicyTab(Desk desk)
{
    private static readonly (string Name, string Label)[] Switches =
    [
        ("actions", "Actions: targeting, skills, walking, teleports and windows"),
        ("unsafe", "Unsafe tools: screenshots, commands, other plugins and their gates"),
    ];

    public void Draw()
    {
        if (desk.State is null || desk.Policy is not { } policy)
        {
            return;
        }
        foreach (var (name, label) in Switches)
        {
            var isOn = policy.Switches.GetValueOrDefault(name);
            if (ImGui.Checkbox(label, ref isOn))
            {
                _ = desk.SetSwitchAsync(name, isOn);
            }
        }
        Ui.Note("A rule beats a switch, and a tool's own rule beats its capability's. This is the dashboard's policy too.");
        var roots = policy.Tools.Where(it => it.Toolset is "xiv" or "jobs").Select(it => it.Capability.Split('.')[0]).ToHashSet();
        foreach (var rule in policy.Rules.Where(it => roots.Contains(it.Name.Split('.')[0])))
        {
            var tools = policy.Tools.Where(it => it.Capability == rule.Name).ToDictionary(it => it.Tool);
            var modes = tools.Count > 0 ? string.Join(", ", tools.Values.Select(it => it.Mode).Distinct()) : OwnMode(rule);
            if (ImGui.CollapsingHeader($"{rule.Name}  {modes}###{rule.Name}"))
            {
                DrawRule(rule, "All of it");
                foreach (var own in policy.Rules.Where(it => tools.ContainsKey(it.Name)))
                {
                    Ui.Mode(desk, own.Name, OwnMode(own), $"{tools[own.Name].Title}: {tools[own.Name].Mode}");
                }
            }
        }
    }

    private static string? OwnMode(Rule rule) => rule.Settings.TryGetValue("mode", out var mode) ? mode.GetString() : null;

    private void DrawRule(Rule rule, string label)
    {
        Ui.Mode(desk, rule.Name, OwnMode(rule), label);
        using var id = ImRaii.PushId(rule.Name);
        using var indent = ImRaii.PushIndent();
        foreach (var key in rule.Keys.Where(it => it != "mode"))
        {
            var text = !rule.Settings.TryGetValue(key, out var value) ? ""
                : value.ValueKind == JsonValueKind.Array ? string.Join(", ", value.EnumerateArray()) : value.ToString();
            var hint = value.ValueKind == JsonValueKind.Array ? "None: the list is empty" : "No limit. Enter saves";
            if (ImGui.InputTextWithHint(key.Replace('_', ' '), hint, ref text, 2000, ImGuiInputTextFlags.EnterReturnsTrue))
            {
                _ = desk.SetLimitAsync(rule.Name, key, text);
            }
        }
    }
}
