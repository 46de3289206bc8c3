using System.Globalization;
using System.Text.Json;
using Dalamud.Game.Command;
using Dalamud.Interface.Windowing;
using Dalamud.Plugin;
using Dalamud.Plugin.Services;
using Gamewarden.Core;
using Gamewarden.Plugin.Adapters;
using Gamewarden.Plugin.Windows;

namespace Gamewarden.Plugin;

public sealed class Plugin(IDalamudPluginInterface dalamud) : IAsyncDalamudPlugin
{
    private const string Command = "/gamewarden";

    private readonly Services services = dalamud.Create<Services>() ?? throw new InvalidOperationException("Dalamud gave no services.");
    private readonly WindowSystem windows = new("Gamewarden");
    private readonly Lock saving = new();
    private Settings settings = new();
    private World? world;
    private Plugins? plugins;
    private Agent? agent;
    private MainWindow? window;

    private string SettingsPath => Path.Combine(dalamud.GetPluginConfigDirectory(), "settings.json");

    public async Task LoadAsync(CancellationToken cancellationToken)
    {
        settings = await LoadSettingsAsync(cancellationToken);
        var data = new Data(services);
        var home = Home.Locate(Path.Combine(dalamud.AssemblyLocation.DirectoryName ?? "", "gamewarden.exe"));
        var version = typeof(Plugin).Assembly.GetName().Version?.ToString() ?? "";
        await services.Framework.RunOnFrameworkThread(() =>
        {
            (world, plugins) = (new World(services), new Plugins(services));
            var addons = new Addons(services, () => window?.IsOpen == true);
            var id = Environment.ProcessId.ToString(CultureInfo.InvariantCulture);
            var game = new Game(id, world, new Hands(services), addons, data, plugins, new Ipc(services), new Camera(services));
            agent = new(game, home, settings, () => Task.Run(Save), version);
            windows.AddWindow(window = new(agent, services, game));
            dalamud.UiBuilder.Draw += windows.Draw;
            dalamud.UiBuilder.OpenMainUi += window.Toggle;
            dalamud.UiBuilder.OpenConfigUi += window.Toggle;
            services.Commands.AddHandler(Command, new CommandInfo(OnCommand) { HelpMessage = $"Opens the window. {Command} stop ends all actions." });
            services.Framework.Update += OnFrame;
            agent.Host.Open();
        });
    }

    public async ValueTask DisposeAsync()
    {
        if (agent is null || window is null)
        {
            return;
        }
        if (!services.Framework.IsFrameworkUnloading)
        {
            await agent.Brake.CloseAsync();
        }
        await services.Framework.RunOnFrameworkThread(() =>
        {
            agent.Close();
            services.Framework.Update -= OnFrame;
            services.Commands.RemoveHandler(Command);
            dalamud.UiBuilder.Draw -= windows.Draw;
            dalamud.UiBuilder.OpenMainUi -= window.Toggle;
            dalamud.UiBuilder.OpenConfigUi -= window.Toggle;
            windows.RemoveAllWindows();
            world?.Dispose();
            plugins?.Dispose();
        });
        await agent.DisposeAsync();
    }

    private void OnFrame(IFramework framework) => agent?.Tick();

    private void OnCommand(string command, string arguments)
    {
        if (arguments.Trim().Equals("stop", StringComparison.OrdinalIgnoreCase))
        {
            agent?.Brake.Set(true);
            services.Chat.Print($"Stopped. Release it in {Command}.", "Gamewarden");
        }
        else
        {
            window?.Toggle();
        }
    }

    /// <summary>A file that cannot be read may have said "stopped".</summary>
    private async Task<Settings> LoadSettingsAsync(CancellationToken cancellation)
    {
        try
        {
            return File.Exists(SettingsPath) ? JsonElement.Parse(await File.ReadAllTextAsync(SettingsPath, cancellation)).As<Settings>() : new();
        }
        catch (Exception error) when (error is IOException or JsonException)
        {
            services.Log.Warning(error, "The settings could not be read, so actions start out stopped.");
            return new() { IsStopped = true };
        }
    }

    private void Save()
    {
        lock (saving)
        {
            var draft = $"{SettingsPath}.{Environment.ProcessId}";
            File.WriteAllText(draft, Json.Write(settings));
            File.Move(draft, SettingsPath, overwrite: true);
        }
    }
}
