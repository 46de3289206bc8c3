using System;
using System.IO;
using System.Text.Json;
using System.Text.Json.Nodes;

namespace GamewardenCompanion;

/// <summary>The companion's files. An empty path stands for the usual place.</summary>
public sealed class Reports(string root, string statusPath, string snapshotPath)
{
    private const string Status = "runtime-status.json";
    private const string Snapshot = "game-snapshot.json";

    public void WriteStatus(string state)
    {
        var (status, snapshot) = (Place(statusPath, Status), Place(snapshotPath, Snapshot));
        // Gamewarden cannot see the plugin's settings, and learns the paths from this.
        Replace(Place("", "paths.json"), new() { [Status] = status, [Snapshot] = snapshot });
        Replace(status, new() { ["schemaVersion"] = 1, ["plugin"] = "GamewardenCompanion", ["state"] = state, ["updatedAtUtc"] = DateTime.UtcNow });
    }

    public void WriteSnapshot(object game, string sections, Limits limits)
    {
        try
        {
            Replace(Place(snapshotPath, Snapshot), new()
            {
                ["schemaVersion"] = 1,
                ["capturedAtUtc"] = DateTime.UtcNow,
                ["limits"] = JsonSerializer.SerializeToNode(limits, new JsonSerializerOptions(JsonSerializerDefaults.Web)),
                ["shortcuts"] = new SnapshotWriter(limits).Write(game, sections.Split(',', StringSplitOptions.TrimEntries | StringSplitOptions.RemoveEmptyEntries)),
            });
        }
        catch (Exception error)
        {
            WriteStatus($"snapshot_failed:{error.GetType().Name}");
            throw;
        }
        WriteStatus("snapshot_captured");
    }

    private static void Replace(string path, JsonObject content)
    {
        Directory.CreateDirectory(Path.GetDirectoryName(path)!);
        var draft = $"{path}.{Guid.NewGuid():N}.tmp";
        try
        {
            File.WriteAllText(draft, content.ToJsonString());
            File.Move(draft, path, overwrite: true);
        }
        finally
        {
            File.Delete(draft);
        }
    }

    private string Place(string chosen, string name)
    {
        var path = chosen.Trim().Trim('"');
        // Wine has Linux's own files on Z:.
        path = OperatingSystem.IsWindows() && path.StartsWith('/') ? $"Z:{path}" : path;
        path = Path.GetFullPath(path.Length == 0 ? Path.Combine("gamewarden", name) : path, root);
        return Directory.Exists(path) ? Path.Combine(path, name) : path;
    }
}
