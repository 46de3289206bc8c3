using System.Collections.Concurrent;
using System.Text.Json;

namespace Gamewarden.Core;

/// <summary>
/// The gates for jobs. They are synchronous and may run on the framework thread, so each gives the hub only a moment, and has
/// a true answer for when that passes.
/// </summary>
public sealed class GuestJobs
{
    /// <summary>A new job is synced to disk first.</summary>
    private static readonly TimeSpan ToStart = TimeSpan.FromMilliseconds(250);
    private static readonly TimeSpan Moment = TimeSpan.FromMilliseconds(25);

    private readonly ConcurrentDictionary<(string Plugin, string Job), JsonElement> lastSeen = new();
    private readonly ConcurrentDictionary<(string Plugin, string Job), Task<JsonElement>> asking = new();

    public JsonElement Start(Guest guest, JsonElement given)
    {
        var steps = given.Find("steps") ?? throw Refusal.Invalid("A job needs steps.");
        var starting = guest.CallAsync("start_job", new { name = FullName(guest, given.Text("name") ?? "Job"), steps });
        if (Within(ToStart, starting) is { } job)
        {
            return lastSeen[(guest.Plugin, job.Get<string>("id"))] = job;
        }
        starting.ContinueWith(late => guest.CallAsync("cancel_job", new { id = late.Result.Get<string>("id") }), TaskContinuationOptions.OnlyOnRanToCompletion);
        throw new Refusal("failed", "The hub did not answer in time. If the job has started, it is being cancelled.");
    }

    public JsonElement Get(Guest guest, string id) =>
        Fresh(guest, id, async () => (await guest.CallAsync("get_job", new { id = Key(guest, id), log_lines = 0 }).ConfigureAwait(false)).GetProperty("job"));

    /// <summary>The hub answers only a plugin that is enabled.</summary>
    public JsonElement List(Guest guest) => guest.State != "enabled"
        ? lastSeen.GetValueOrDefault((guest.Plugin, ""), JsonElement.Parse("[]"))
        : Fresh(guest, "", async () => (await guest.CallAsync("list_jobs", new { limit = 100 }).ConfigureAwait(false)).GetProperty("jobs"));

    /// <summary>A pause ends only after frames that this thread may be holding up, so silence is no failure.</summary>
    public static void Steer(Guest guest, string tool, string id) => Within(Moment, guest.CallAsync(tool, new { id = Key(guest, id) }));

    private static string FullName(Guest guest, string name)
    {
        var suffix = $" ({GuestTool.Cut(guest.Title, 30)})";
        return name.EndsWith(suffix, StringComparison.Ordinal) ? name : GuestTool.Cut(name.Trim(), 80 - suffix.Length) + suffix;
    }

    private static string Key(Guest guest, string id) => id.Length == 8 && id.All(char.IsAsciiHexDigit) ? id : FullName(guest, id);

    private static JsonElement? Within(TimeSpan limit, Task<JsonElement> answer) =>
        Task.WaitAny([answer], limit) == 0 ? answer.GetAwaiter().GetResult() : null;

    /// <summary>While the hub is slow or away, what it last said.</summary>
    private JsonElement Fresh(Guest guest, string id, Func<Task<JsonElement>> ask)
    {
        var key = (guest.Plugin, id);
        var isKnown = lastSeen.TryGetValue(key, out var known);
        try
        {
            // One that is still unanswered has had its moment.
            var isLate = asking.TryGetValue(key, out var earlier) && !earlier.IsCompleted;
            if (!isLate && Within(isKnown ? Moment : ToStart, asking[key] = KeepAsync()) is { } answer)
            {
                return answer;
            }
        }
        catch (Refusal refusal) when (isKnown && refusal.Code is "unreachable" or Refusal.OutcomeUnknown)
        {
        }
        return isKnown ? known : throw new Refusal("failed", "The hub did not answer in time.", "Try again in a moment.");

        // A late answer serves the next call.
        async Task<JsonElement> KeepAsync() => lastSeen[key] = await ask().ConfigureAwait(false);
    }
}
