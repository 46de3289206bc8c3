using Dalamud.Bindings.ImGui;
using Dalamud.Interface.Utility.Raii;
using Gamewarden.Core;

namespace Gamewarden.Plugin.Windows;

internal sealed class PluginsTab(Agent agent, Game game)
{
    private readonly Desk desk = agent.Desk;
    private Task enabling = Task.CompletedTask;

    public void Draw()
    {
        Ui.Problem(agent.Host.IsStandingDown ? "XIV MCP is loaded, so other plugins register with it, and not with Gamewarden." : null);
        Ui.Problem(enabling.Exception?.GetBaseException().Message);
        Ui.Note(agent.Host.Guests.Any() ? null : "No plugin offers tools.");
        foreach (var guest in agent.Host.Guests)
        {
            using var id = ImRaii.PushId(guest.Name);
            Ui.Text($"{guest.Title} ({guest.Plugin}): {guest.State.Replace('_', ' ')}");
            Ui.Problem(guest.Problem);
            Ui.Problem(guest.Accusation ?? guest.Card?.Suspension);
            if (guest.Card is { } card)
            {
                DrawCard(guest, card);
            }
            ImGui.Separator();
        }
    }

    private void DrawCard(Guest guest, Card card)
    {
        Array.ForEach(card.Changes, Ui.Problem);
        Ui.Button("Enable", () => desk.RuleAsync(card.Name, "enable", card.Fingerprint), card.State is not ("enabled" or "suspended"));
        Ui.Button("Disable", () => desk.RuleAsync(card.Name, "disable"), card.State is not ("kept_disabled" or "suspended"));
        Ui.Button("Lift the suspension", () => desk.RuleAsync(card.Name, "lift"), card.State == "suspended");
        ImGui.NewLine();
        var flags = card.NeedsReview ? ImGuiTreeNodeFlags.DefaultOpen : ImGuiTreeNodeFlags.None;
        if (ImGui.CollapsingHeader("Capabilities and tools", flags))
        {
            Array.ForEach(card.Capabilities, it => Ui.Mode(desk, it.Rule, it.OwnMode, $"{it.Title}, {it.Risk} risk: {it.Mode}"));
            foreach (var tool in card.Tools)
            {
                Ui.Mode(desk, tool.Rule, tool.OwnMode, $"{tool.Name} ({string.Join(", ", tool.Capabilities)}): {tool.Mode}");
                Ui.Note($"{tool.Description}\n{tool.InputSchema}");
            }
        }
        foreach (var use in agent.Host.DependenciesOf(guest))
        {
            DrawUse(use);
        }
        if (ImGui.CollapsingHeader("Activity"))
        {
            foreach (var it in desk.Activity.GetValueOrDefault(card.Name, []).Reverse())
            {
                Ui.Note($"{it.Time.ToLocalTime():T}  {it.Tool}: {it.Decision}, {it.Outcome}. {it.Note}");
            }
        }
    }

    private void DrawUse(DependencyState use)
    {
        using var id = ImRaii.PushId(use.Tool);
        Ui.Text($"Its jobs use {use.Tool}: {use.State.Replace('_', ' ')}");
        Ui.Problem(use.Message);
        foreach (var need in use.Install)
        {
            using var plugin = ImRaii.PushId(need.Plugin);
            Ui.Button("Enable", () => enabling = Task.Run(() => game.Plugins.ManageAsync(new(need.Plugin, "enable", null, false))), need is { Installed: true, Outdated: false });
            Ui.Note(need.Installed ? need.Name : $"{need.Name} comes from {need.Repo}");
        }
        if (use is { Plugin: null, State: "not_enabled" })
        {
            Ui.Button("Switch it on, asking each time", () => desk.SetRuleAsync(use.Tool, "mode", "ask"));
            ImGui.NewLine();
        }
    }
}
