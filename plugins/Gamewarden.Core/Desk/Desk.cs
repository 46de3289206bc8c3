using System.Globalization;
using System.Text;
using System.Text.Json;

namespace Gamewarden.Core;

/// <summary>
/// The window's model: the hub's state as it last was, and what the player can ask of it. It decides nothing, so the window
/// and the dashboard cannot disagree. No member blocks.
/// </summary>
public sealed class Desk
{
    /// <summary>A click that was meant for the game, or for the last request, must not answer the next.</summary>
    private const long SettlingMilliseconds = 700;

    private static readonly JsonSerializerOptions Indented = new(Json.Options) { WriteIndented = true };

    private volatile Connection? hub;
    private long requestsChanged;

    public event Action? RequestArrived;
    public event Action? ProvidersChanged;

    /// <summary>Null while no hub is connected.</summary>
    public HubState? State { get; private set; }

    public Policy? Policy { get; private set; }
    public Card[] Providers { get; private set; } = [];
    public Job[] Jobs { get; private set; } = [];
    public IReadOnlyDictionary<string, Activity[]> Activity { get; private set; } = new Dictionary<string, Activity[]>();

    /// <summary>Why the last request failed.</summary>
    public string? Problem { get; private set; }

    /// <summary>Jobs and activity change often, and are followed only while someone looks.</summary>
    public bool IsShown { get; set; }

    public bool IsSettled => Environment.TickCount64 - requestsChanged > SettlingMilliseconds;

    /// <summary>Exact JSON, with the characters that would hide or reorder text spelled out.</summary>
    public static string Exact(JsonElement value)
    {
        var text = new StringBuilder();
        foreach (var letter in JsonSerializer.Serialize(value, Indented))
        {
            var isUnseen = char.GetUnicodeCategory(letter) is UnicodeCategory.Format or UnicodeCategory.LineSeparator;
            text.Append(isUnseen ? $"\\u{(int)letter:x4}" : letter);
        }
        return text.ToString();
    }

    public Task<bool> AnswerAsync(string id, string choice) => TryAsync("answer", new { id, choice });

    public Task<bool> RevokeAsync(string id) => TryAsync("revoke", id);

    public Task<bool> SetSwitchAsync(string name, bool on) => TryAsync("edit", new { name, on });

    /// <summary>Null removes the key.</summary>
    public Task<bool> SetRuleAsync(string name, string key, object? value) =>
        TryAsync("edit", new { name, settings = new Dictionary<string, object?> { [key] = value } });

    /// <summary>A count, or names with commas. Blank text removes the limit.</summary>
    public Task<bool> SetLimitAsync(string name, string key, string typed) => SetRuleAsync(name, key, typed.Trim() switch
    {
        "" => null,
        var text when key is "calls_per_minute" or "max_results" => int.TryParse(text, out var count) ? count : text,
        var text => text.Split(',', StringSplitOptions.TrimEntries | StringSplitOptions.RemoveEmptyEntries),
    });

    public Task<bool> SetHttpAsync(bool on) => TryAsync("http", on);

    public Task<bool> CopyTokenAsync(Action<string> copy) => TryAsync("token", null, token => copy(token.As<string>()));

    public Task<bool> SteerAsync(string job, string action) => TryAsync("steer", new Dictionary<string, object> { [action] = job });

    public Task<bool> RepairAsync(Job job, string action) =>
        TryAsync("steer", new { update = new { job.Id, action, step = job.CurrentStep?.Id, resume = true } });

    public Task<bool> RuleAsync(string name, string verb, string? fingerprint = null, string? reason = null) =>
        TryAsync("rule", new { name, verb, fingerprint, reason });

    /// <summary>For when the window opens.</summary>
    public async Task RefreshAsync()
    {
        await TryAsync("jobs", null, page => Jobs = page.Get<Job[]>("jobs"));
        var activity = new Dictionary<string, Activity[]>();
        foreach (var card in Providers)
        {
            await TryAsync("activity", new { anyOf = card.LoggedAs, limit = 30 }, rows => activity[card.Name] = rows.As<Activity[]>());
        }
        Activity = activity;
    }

    public async Task FollowAsync(Connection connection)
    {
        hub = connection;
        try
        {
            while (true)
            {
                await UpdateAsync(connection, State, (await connection.AskAsync("console.state", State?.Version ?? "")).As<HubState>());
            }
        }
        finally
        {
            (hub, State) = (null, null);
        }
    }

    private async Task UpdateAsync(Connection connection, HubState? before, HubState now)
    {
        var hasNewRules = (now.PolicyVersion, now.ProvidersVersion) != (before?.PolicyVersion, before?.ProvidersVersion);
        if (hasNewRules)
        {
            Policy = (await connection.AskAsync("console.policy")).As<Policy>();
            Providers = (await connection.AskAsync("console.providers"))[0].As<Card[]>();
        }
        string[] Ids(HubState? state) => [.. state?.Desk.Requests.Select(it => it.Id) ?? []];
        if (!Ids(now).SequenceEqual(Ids(before)))
        {
            requestsChanged = Environment.TickCount64;
        }
        State = now;
        if (Ids(now).Except(Ids(before)).Any())
        {
            RequestArrived?.Invoke();
        }
        if (hasNewRules)
        {
            ProvidersChanged?.Invoke();
        }
        if (IsShown && (now.JobsVersion, now.ActivityVersion) != (before?.JobsVersion, before?.ActivityVersion))
        {
            await RefreshAsync();
        }
    }

    private async Task<bool> TryAsync(string name, object? body, Action<JsonElement>? take = null)
    {
        await Task.Yield();
        try
        {
            var answer = await (hub ?? throw new Refusal("unreachable", "The hub is not running.")).AskAsync($"console.{name}", body);
            take?.Invoke(answer);
            Problem = take is null ? null : Problem;
            return true;
        }
        catch (Refusal refusal)
        {
            Problem = refusal.Words;
            return false;
        }
    }
}
