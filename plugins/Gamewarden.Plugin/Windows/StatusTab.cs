using Dalamud.Bindings.ImGui;
using Gamewarden.Core;

namespace Gamewarden.Plugin.Windows;

internal sealed class StatusTab(Agent agent, Services services)
{
    private static readonly string[] BellLabels = ["As set in Lifestream", "An inn room", "The company house", "My house", "My apartment"];

    public void Draw()
    {
        var (desk, settings) = (agent.Desk, agent.Settings);
        Ui.Text(desk.State is null ? "The hub is not connected." : "The hub is connected.");
        Ui.Note($"Home folder: {agent.HomePath}");
        Ui.Note($"Game client {Environment.ProcessId}: {(services.Player.IsLoaded ? services.Player.CharacterName : "nobody is logged in")}");
        foreach (var (helper, gate) in new[] { ("vnavmesh", "vnavmesh.Nav.IsReady"), ("Lifestream", "Lifestream.IsBusy") })
        {
            Ui.Note($"{helper}: {(services.Interface.GetIpcSubscriber<bool>(gate).HasFunction ? "loaded" : "not loaded")}");
        }

        ImGui.Separator();
        var endpoint = desk.State?.Endpoint;
        Ui.Text(endpoint is null ? "The HTTP server is off." : $"MCP over HTTP: {endpoint}");
        Ui.Button(endpoint is null ? "Start" : "Stop the server", () => desk.SetHttpAsync(endpoint is null));
        Ui.Button("Copy endpoint", () => Copy(endpoint), endpoint is not null);
        Ui.Button("Copy token", () => desk.CopyTokenAsync(token => Copy(token)), endpoint is not null);
        ImGui.NewLine();

        ImGui.Separator();
        var bell = Math.Max(Array.IndexOf(Settings.BellLocations, settings.BellLocation), 0);
        if (ImGui.Combo("Summoning bell location", ref bell, BellLabels))
        {
            settings.BellLocation = Settings.BellLocations[bell];
            agent.SettingsChanged();
        }
    }

    private Task Copy(string? text) => services.Framework.RunOnFrameworkThread(() => ImGui.SetClipboardText(text ?? ""));
}
