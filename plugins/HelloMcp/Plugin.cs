using Dalamud.Game.Command;
using Dalamud.Plugin;
using Dalamud.Plugin.Services;
using Gamewarden.Client;
using Lumina.Excel.Sheets;

namespace HelloMcp;

public sealed class Plugin : IDalamudPlugin
{
    private const string Command = "/hellomcp";

    private readonly GamewardenClient client;
    private readonly ICommandManager commands;

    public Plugin(
        IDalamudPluginInterface dalamud, ICommandManager commands, IChatGui chat, IPlayerState player, IClientState state, IDataManager data,
        IPluginLog log)
    {
        this.commands = commands;
        client = new(dalamud, refusal => log.Warning("{Refusal}", refusal));
        var hello = new Hello(client, Locate, text => chat.Print(text, "Hello MCP"));
        commands.AddHandler(Command, new CommandInfo((_, word) => hello.Command(word)) { HelpMessage = "job, bell, jobs or status" });

        Whereabouts? Locate() => !player.IsLoaded ? null : new(
            player.CharacterName,
            player.CurrentWorld.ValueNullable?.Name.ExtractText() ?? "",
            data.GetExcelSheet<TerritoryType>().GetRowOrDefault(state.TerritoryType)?.PlaceName.ValueNullable?.Name.ExtractText() ?? "");
    }

    public void Dispose()
    {
        commands.RemoveHandler(Command);
        client.Dispose();
    }
}
