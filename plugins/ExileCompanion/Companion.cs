using System;
using ExileCore;
using ExileCore.Shared.Attributes;
using ExileCore.Shared.Interfaces;
using ExileCore.Shared.Nodes;
using Newtonsoft.Json;

namespace GamewardenCompanion;

public class CompanionSettings : ISettings
{
    private static readonly Limits Usual = new();

    public ToggleNode Enable { get; set; } = new(false);

    [JsonIgnore]
    [Menu("Capture snapshot")]
    public ButtonNode CaptureSnapshot { get; set; } = new();

    [Menu("Sections", "Paths below GameController, separated by commas")]
    public TextNode Sections { get; set; } = new("Player.Life, Player.Buffs, Player, Area.CurrentArea");

    public RangeNode<int> MaxDepth { get; set; } = new(Usual.MaxDepth, 1, 16);
    public RangeNode<int> MaxNodes { get; set; } = new(Usual.MaxNodes, 50, 50_000);
    public RangeNode<int> MaxCollectionEntries { get; set; } = new(Usual.MaxCollectionEntries, 1, 1000);
    public RangeNode<int> MaxStringLength { get; set; } = new(Usual.MaxStringLength, 32, 4096);

    [Menu("Status file", "Empty for the gamewarden folder beside Loader.exe")]
    public TextNode StatusFilePath { get; set; } = new("");

    [Menu("Snapshot file", "Empty for the gamewarden folder beside Loader.exe")]
    public TextNode SnapshotFilePath { get; set; } = new("");
}

/// <summary>Writes two files for Gamewarden to read. It takes nothing from outside the overlay.</summary>
public class Companion : BaseSettingsPlugin<CompanionSettings>
{
    private bool isCaptureDue;

    public override bool Initialise()
    {
        Settings.CaptureSnapshot.OnPressed = () => isCaptureDue = true;
        Report(reports => reports.WriteStatus("ready"));
        return true;
    }

    public override void AreaChange(AreaInstance area) => Report(reports => reports.WriteStatus("area_changed"));

    public override void Render()
    {
        if (isCaptureDue)
        {
            isCaptureDue = false;
            var limits = new Limits(Settings.MaxDepth.Value, Settings.MaxNodes.Value, Settings.MaxCollectionEntries.Value, Settings.MaxStringLength.Value);
            Report(reports => reports.WriteSnapshot(GameController, Settings.Sections.Value, limits));
        }
    }

    private void Report(Action<Reports> write)
    {
        try
        {
            if (Settings.Enable.Value)
            {
                write(new(AppContext.BaseDirectory, Settings.StatusFilePath.Value, Settings.SnapshotFilePath.Value));
            }
        }
        catch (Exception error)
        {
            LogError($"GamewardenCompanion could not write its file: {error.Message}", 10);
        }
    }
}
