using System.Text.Json.Nodes;
using Gamewarden.Client;

namespace HelloMcp;

public sealed record Whereabouts(string Name, string World, string Territory);

/// <summary>The example's tools and commands. <see cref="Plugin"/> connects them to the game.</summary>
public sealed class Hello
{
    private readonly GamewardenClient client;
    private readonly Func<Whereabouts?> whereabouts;
    private readonly Action<string> print;

    public Hello(GamewardenClient client, Func<Whereabouts?> whereabouts, Action<string> print)
    {
        (this.client, this.whereabouts, this.print) = (client, whereabouts, print);
        client.AddTool(new("hellomcp_greet", "Greets the character, and says where it is.")
        {
            InputSchema = """{"type": "object", "properties": {"style": {"type": "string", "enum": ["casual", "formal"]}}}""",
        }, Greet);
        client.AddTool(new("hellomcp_print", "Prints a line in the chat that only the player sees.", "game_ui")
        {
            InputSchema = """{"type": "object", "properties": {"text": {"type": "string", "maxLength": 200}}, "required": ["text"]}""",
        }, Print);
        client.AddLongRunningTool(new("hellomcp_countdown", "Counts down, 30 seconds unless told otherwise.", "game_ui")
        {
            InputSchema = """{"type": "object", "properties": {"seconds": {"type": "integer", "minimum": 1, "maximum": 3600}}}""",
        }, CountdownAsync);
        client.AddLongRunningTool(new("hellomcp_pretend_purchase", "Asks to buy an item, and buys nothing.", "spend_gil")
        {
            InputSchema = """{"type": "object", "properties": {"item": {"type": "string"}, "gil": {"type": "integer", "minimum": 1}}}""",
        }, PretendPurchaseAsync);
        client.UsesTools(new Use("get_game_status"), new Use("navigate_to"));
    }

    /// <summary>One second of the countdown.</summary>
    public TimeSpan Second { get; init; } = TimeSpan.FromSeconds(1);

    public void Command(string word)
    {
        try
        {
            Array.ForEach(Answer(word.Trim().ToLowerInvariant()), print);
        }
        catch (ToolException refusal)
        {
            print(refusal.Message);
        }
    }

    private static string Describe(Job job) => $"{job.Id} {job.Name}: {job.State}, {job.Progress}";

    private string[] Answer(string word) => word switch
    {
        "job" => [Describe(client.StartJob(
            "Countdown",
            new Step("hellomcp_countdown", new { seconds = 20 }, Id: "count"),
            new Step("hellomcp_print", new { text = "Counted down from {{count.seconds}}." }),
            new Step("get_game_status")))],
        "bell" => [Describe(client.StartJob(
            "To a summoning bell",
            new Step("navigate_to", new { destination = "summoning_bell" }, Id: "walk"),
            new Step("hellomcp_print", new { text = "At the bell: {{walk.arrived}}." })))],
        "jobs" => [.. client.ListJobs().Select(Describe).DefaultIfEmpty("No jobs.")],
        "status" when client.GetStatus() is var status =>
        [
            $"State: {status.State}. {status.SuspendReason}".TrimEnd(),
            .. status.Tools.Select(tool => $"{tool.Name}: {tool.Mode}"),
            .. status.Dependencies.Select(use => $"Uses {use.Tool}: {use.State}. {use.Message}".TrimEnd()),
        ],
        _ => ["Try /hellomcp job, bell, jobs or status."],
    };

    private object Greet(JsonObject arguments)
    {
        var (name, world, territory) = whereabouts() ?? throw new ToolException("No character is logged in.");
        return new { greeting = (string?)arguments["style"] == "formal" ? $"Well met, {name}." : $"Hi, {name}!", world, territory };
    }

    private object Print(JsonObject arguments)
    {
        var text = (string?)arguments["text"] is { Length: > 0 } given ? given : throw new ToolException("Give a text.");
        print(text);
        return new { printed = text };
    }

    private async Task<object?> CountdownAsync(ToolCall call)
    {
        var seconds = (int)Math.Clamp((double?)call.Arguments["seconds"] ?? 30, 1, 3600);
        for (var left = seconds; left > 0; left--)
        {
            if (left % 10 == 0)
            {
                call.Progress($"{left} s left");
            }
            await Task.Delay(Second, call.Cancellation);
        }
        return new { seconds, finishedAt = DateTime.UtcNow };
    }

    private async Task<object?> PretendPurchaseAsync(ToolCall call)
    {
        var (item, gil) = ((string?)call.Arguments["item"] ?? "Hi-Potion", (long)((double?)call.Arguments["gil"] ?? 1200));
        var approved = client.CheckPermission("spend_gil") != Mode.Deny && await call.RequestApprovalAsync("spend_gil", $"Buy {item} for {gil} gil");
        return new { item, gil, approved, note = "Nothing was bought: this is an example." };
    }
}
