using Dalamud.Bindings.ImGui;
using Dalamud.Interface.Colors;
using Dalamud.Interface.Utility.Raii;
using Gamewarden.Core;

namespace Gamewarden.Plugin.Windows;

/// <summary>Others' text is only ever drawn as text. In a label, ## could hide the rest of it.</summary>
internal static class Ui
{
    private static readonly string[] Modes = ["inherit", "deny", "ask", "allow"];

    public static void Text(string? text, System.Numerics.Vector4? colour = null)
    {
        if (!string.IsNullOrEmpty(text))
        {
            using var tint = ImRaii.PushColor(ImGuiCol.Text, colour ?? default, colour is not null);
            using var wrap = ImRaii.TextWrapPos(0);
            ImGui.TextUnformatted(text);
        }
    }

    public static void Note(string? text) => Text(text, ImGuiColors.DalamudGrey);

    public static void Problem(string? text) => Text(text, ImGuiColors.DalamudOrange);

    /// <summary>Several make a row. End it with NewLine.</summary>
    public static void Button(string label, Func<Task> press, bool isShown = true)
    {
        if (!isShown)
        {
            return;
        }
        if (ImGui.Button(label))
        {
            _ = press();
        }
        ImGui.SameLine();
    }

    public static void Mode(Desk desk, string rule, string? own, string label)
    {
        using var id = ImRaii.PushId(rule);
        var chosen = Math.Max(Array.IndexOf(Modes, own), 0);
        ImGui.SetNextItemWidth(ImGui.GetFontSize() * 6);
        if (ImGui.Combo("##mode", ref chosen, Modes))
        {
            _ = desk.SetRuleAsync(rule, "mode", chosen == 0 ? null : Modes[chosen]);
        }
        ImGui.SameLine();
        Text(label);
    }
}
