using System.Diagnostics;
using System.Security.Cryptography;
using System.Text.Json;

namespace Gamewarden.Core;

public sealed record Door(int Port, string Token);

/// <summary>Gamewarden's home folder, and the binary that can start a hub there, if there is one.</summary>
public sealed class Home(string path, string? bundled)
{
    public string Path { get; } = path;
    public bool CanStart => File.Exists(bundled);

    /// <summary>Under Wine, a home on the Linux side wins: the player's assistant can reach no hub inside Wine.</summary>
    public static Home Locate(string bundled)
    {
        var (wine, chosen) = (Variable("WINEHOMEDIR"), Variable("GAMEWARDEN_HOME"));
        if (wine is null)
        {
            return new(chosen ?? Within(Environment.GetFolderPath(Environment.SpecialFolder.UserProfile)), bundled);
        }
        var native = chosen?.StartsWith('/') == true ? $"Z:{chosen}" : Within(wine.Replace(@"\??\", ""));
        return Directory.Exists(native)
            ? new(native, null)
            : new(chosen ?? Within(Environment.GetFolderPath(Environment.SpecialFolder.UserProfile)), bundled);

        static string Within(string folder) => System.IO.Path.Combine(folder, ".gamewarden");
        static string? Variable(string name) => Environment.GetEnvironmentVariable(name) is { Length: > 0 } value ? value : null;
    }

    public async Task<Door> FindHubAsync(CancellationToken cancellation)
    {
        // The hub replaces this file while we may have it open.
        await using var file = new FileStream(In("hub.json"), FileMode.Open, FileAccess.Read, FileShare.ReadWrite | FileShare.Delete);
        return (await JsonSerializer.DeserializeAsync<JsonElement>(file, cancellationToken: cancellation)).Get<Door>("loopback");
    }

    /// <summary>
    /// Runs a copy, which gives assistants a path that no update moves, and leaves Dalamud free to delete the plugin's folder.
    /// </summary>
    public async Task StartHubAsync(CancellationToken cancellation)
    {
        var source = new FileInfo(bundled ?? throw new InvalidOperationException("There is no binary."));
        var copy = new FileInfo(System.IO.Path.Combine(Directory.CreateDirectory(In("bin")).FullName, source.Name));
        if (!copy.Exists || copy.LastWriteTimeUtc < source.LastWriteTimeUtc)
        {
            var draft = source.CopyTo($"{copy.FullName}.{Guid.NewGuid():N}.new");
            // Windows lets a program that runs be renamed, but not overwritten.
            if (copy.Exists)
            {
                File.Move(copy.FullName, $"{copy.FullName}.{Guid.NewGuid():N}.old");
            }
            draft.MoveTo(copy.FullName, overwrite: true);
        }
        foreach (var old in copy.Directory!.EnumerateFiles("*.old"))
        {
            try
            {
                old.Delete();
            }
            catch (Exception error) when (error is IOException or UnauthorizedAccessException)
            {
                // It still runs, and goes at a later start.
            }
        }
        var start = new ProcessStartInfo(copy.FullName, ["hub", "start"])
        {
            CreateNoWindow = true,
            RedirectStandardOutput = true,
            WorkingDirectory = Path,
            Environment = { ["GAMEWARDEN_HOME"] = Path },
        };
        using var process = Process.Start(start) ?? throw new IOException("The binary did not start.");
        await process.WaitForExitAsync(cancellation);
    }

    /// <summary>The key that proves a plugin's name as a provider.</summary>
    public string KeyOf(string plugin)
    {
        var file = In("provider-xiv.key");
        if (!File.Exists(file))
        {
            var draft = $"{file}.{Guid.NewGuid():N}";
            File.WriteAllText(draft, RandomNumberGenerator.GetHexString(64));
            File.Move(draft, file);
        }
        return Handshake.Sign(File.ReadAllText(file).Trim(), plugin);
    }

    private string In(string name) => System.IO.Path.Combine(Path, name);
}
